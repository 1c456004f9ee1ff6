"""Scores new records with a stored model."""
