"""Reading a YAML experiment and checking its keys."""
