"""The estimators. Their settings import quickly; the estimators themselves do not."""
