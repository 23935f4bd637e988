"""Gaussian process regression for laboratory tables."""
