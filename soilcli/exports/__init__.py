"""A fitted model written in other languages."""
