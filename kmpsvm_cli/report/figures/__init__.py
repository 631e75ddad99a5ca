"""The figures of an experiment: a file for each kind, and `catalogue` for all that a results folder calls for."""
