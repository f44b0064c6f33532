"""Metrics, intervals, tests and regression: arrays in, and numbers out."""
