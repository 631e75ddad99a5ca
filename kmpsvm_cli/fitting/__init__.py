"""What `kmpsvm fit` does with a table: the model, and an estimate of how well it works."""
