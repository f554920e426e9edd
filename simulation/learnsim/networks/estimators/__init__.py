"""Ten classic networks, as scikit-learn's estimators."""
