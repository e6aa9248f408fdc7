"""Runs student code in confined processes.

`client` is the trusted end. It starts `server`, a fresh interpreter that has numpy and the inputs
but no solution or answer. That forks a `child` for each submission, and a `session` questions it.
"""
