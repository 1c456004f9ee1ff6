"""Architectures, a file each.

A model is an ordinary functional Keras model from inputs to class probabilities, with a layer
named `logits`. If it opens with layers named `scan`, `activation` and `pooling`, the trainer
can replace those with table look-ups.
"""

import random
from collections.abc import Iterable
from pathlib import Path

import keras

from poolbench.config.cells import Cell
from poolbench.models.als_net import als_net
from poolbench.models.barcode_cnn import barcode_cnn
from poolbench.models.motif_cnn import motif_cnn
from poolbench.pooling.registry import methods

ARCHITECTURES = {"motif_cnn": motif_cnn, "barcode_cnn": barcode_cnn, "als_net": als_net}


def build(cell: Cell, classes: int, length: int) -> keras.Model:
    """A cell's untrained model, for records of up to `length`."""
    # Keras seeds each initialiser and dropout layer from `random` as it is made. Its own
    # set_random_seed would also make TensorFlow drop the training step that it has compiled.
    random.seed(cell.seed)
    return ARCHITECTURES[cell.model](cell, classes, length)


def load(path: str | Path, plugins: Iterable[str | Path]) -> keras.Model:
    for method in methods(plugins).values():
        method.layer_class()  # importing a layer registers it with Keras
    try:
        return keras.saving.load_model(path)
    except TypeError as error:
        error.add_note("If its pooling method is a plug-in, name that file: plugins=['mine.py'].")
        raise
