"""The run folder: its format, writing it and opening it."""
