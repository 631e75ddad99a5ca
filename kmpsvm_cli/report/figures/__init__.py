"""The figures: a file for each kind, and `catalogue` for all that an experiment or a study calls for."""
