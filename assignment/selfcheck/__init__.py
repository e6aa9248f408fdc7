"""Runs the checks and explains what failed. The grader uses this same code. No need to read it."""
