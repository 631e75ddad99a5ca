"""Config -> plan -> workers -> task store -> tables."""
