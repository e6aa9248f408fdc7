"""Every report is a small function of the results."""
