"""The least dose that reaches a strength."""
