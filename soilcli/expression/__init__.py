"""The one form that every fitted model takes, and what can be done with it."""
