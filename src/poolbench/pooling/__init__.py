"""Pooling methods as Keras layers, a file each. `registry` lists them without importing Keras."""
