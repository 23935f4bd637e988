"""A weighted sum of other models."""
