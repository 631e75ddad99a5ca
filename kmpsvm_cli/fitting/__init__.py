"""What `kmpsvm fit` and `predict` do with a table: the model, an estimate of how well it works, and its answers."""
