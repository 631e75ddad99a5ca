"""The mathematics: arrays in, a model or a path out."""
