"""Kernel matching pursuit, the paper's method."""
