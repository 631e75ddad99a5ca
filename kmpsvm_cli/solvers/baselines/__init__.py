"""The kernel methods that pursuit is compared with: the paper's rivals, and later ones."""
