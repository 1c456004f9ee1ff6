"""Position matrices: their files, JASPAR, and those that a model has learned."""
