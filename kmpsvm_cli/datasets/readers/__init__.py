"""From a file's bytes to its cells: one module for each format, listed in `registry`."""
