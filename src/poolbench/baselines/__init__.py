"""Methods without a network, scored on the same split, to show what the CNNs add."""
