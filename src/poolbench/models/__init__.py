"""Architectures, a file each.

A model is an ordinary functional Keras model from inputs to class probabilities, with a layer
named `logits`. If it opens with layers named `scan`, `activation` and `pooling`, the trainer
can replace those with table look-ups.
"""

import random
from pathlib import Path

import keras

from poolbench.config.cells import Cell
from poolbench.models.motif_cnn import motif_cnn
from poolbench.pooling.registry import methods

ARCHITECTURES = {"motif_cnn": motif_cnn}


def build(cell: Cell, classes: int) -> keras.Model:
    """A cell's untrained model."""
    # Keras seeds each initialiser and dropout layer from `random` as it is made. Its own
    # set_random_seed would also make TensorFlow drop the training step that it has compiled.
    random.seed(cell.seed)
    return ARCHITECTURES[cell.model](cell, classes)


def load(path: str | Path) -> keras.Model:
    for method in methods().values():
        method.layer_class()  # importing a layer registers it with Keras
    return keras.saving.load_model(path)
