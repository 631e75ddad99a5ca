"""scikit-learn estimators, the model file and export."""
