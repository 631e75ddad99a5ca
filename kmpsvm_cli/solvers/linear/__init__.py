"""Linear methods for feature selection: the Lq-norm LS-SVM and its comparators."""
