"""kmp-compact: a handful of vectors that are chosen greedily and then move."""
