"""Gradescope: `upload` builds the zip, and the zip's two scripts run `results`."""
