"""Figures, pages and LaTeX tables, from a results folder's tables alone."""
