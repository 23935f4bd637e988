"""The figures: one style, and a module for each family of figure."""
