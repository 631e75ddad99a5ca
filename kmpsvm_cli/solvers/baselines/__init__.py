"""The kernel methods that the paper compares itself with."""
