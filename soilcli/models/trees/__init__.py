"""Regression trees: one tree, boosted trees and a random forest."""
