"""Scores to findings: choosing on dev, intervals, claims."""
