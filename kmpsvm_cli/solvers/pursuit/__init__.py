"""Kernel matching pursuit: the paper's methods, and the two variants that share their code."""
