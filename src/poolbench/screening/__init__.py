"""Scores each promoter of a cohort by training a small network on it."""
