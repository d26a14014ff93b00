"""Simple models and scikit-learn's estimators, against which the others are judged."""
