"""The motifs that a model has learned, and the known ones that they match."""
