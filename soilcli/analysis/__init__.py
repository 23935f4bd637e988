"""Metrics, statistics, sensitivity and intervals: arrays in, figures out."""
