"""Bundled sets, splits, and users' files, which flow from bytes to cells (readers/) to typed columns (meaning/)."""
