"""What a method is, which ones there are, and how each is fitted and tuned."""
