"""Bundled sets, and users' files, which flow from bytes to named columns (readers/) to a labelled data set."""
