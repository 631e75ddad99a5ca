"""Figures and the reproduction report, from a results folder's tables alone."""
