"""What every other folder speaks of: kernels, models, paths, problems, encodings and notices."""
