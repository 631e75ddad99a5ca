"""From a file's bytes to a table of named columns, whatever the format. Nothing here decides what they mean."""
