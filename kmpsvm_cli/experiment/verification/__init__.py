"""Checking a folder of results by computing it again, and copying it for someone else to check."""
