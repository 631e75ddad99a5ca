"""Checking a folder of results by computing it again, from nothing but its run.json."""
