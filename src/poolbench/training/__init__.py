"""Trains cells and keeps them in the model store."""
