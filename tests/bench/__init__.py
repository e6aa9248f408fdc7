"""`make bench`: speed and memory, beside plain pytest, nbgrader and Otter."""
