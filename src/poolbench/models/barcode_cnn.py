import keras

from poolbench.config.cells import Cell
from poolbench.models.layers import (
    ACTIVATIONS,
    SequenceMask,
    classifier,
    flattened,
    pooling_layer,
    require_room,
)


def barcode_cnn(cell: Cell, classes: int, length: int) -> keras.Model:
    """Short filters, pooled in windows that each keep their place (Coronel et al. 2024)."""
    require_room(cell, length - cell.kernel_length + 1, classes)
    # Made before the pooling layer, so that a seed starts every method from the same weights.
    scan = keras.layers.Conv1D(cell.kernels, cell.kernel_length, name="scan")
    classify = classifier(cell, classes)

    dna = keras.Input((length, 4), name="dna")
    scores = ACTIVATIONS[cell.activation](name="activation")(scan(dna))
    mask = SequenceMask(skip=cell.kernel_length - 1, name="mask")(dna)
    features = flattened(pooling_layer(cell)(scores, mask=mask))
    return keras.Model(dna, classify(features), name="barcode_cnn")
