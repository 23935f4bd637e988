"""Regression trees: one tree, boosted trees and forests, all by scikit-learn."""
