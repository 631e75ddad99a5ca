"""Bundled data sets, readers for users' files, and splits."""
