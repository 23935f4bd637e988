"""Draws a `ShownTable` in each format. Nothing here knows what a table is about."""
