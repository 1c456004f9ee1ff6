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


def motif_cnn(cell: Cell, classes: int, length: int) -> keras.Model:
    """One layer of motif scanners, pooled over the whole sequence (Luo et al. 2020)."""
    require_room(cell, length, classes)
    # Made before the pooling layer, so that a seed starts every method from the same weights.
    scan = keras.layers.Conv1D(cell.kernels, cell.kernel_length, padding="same", name="scan")
    logits, link = classifier(classes)

    windowed = cell.options["window"] is not None  # each window then has weights of its own
    dna = keras.Input((length if windowed else None, 4), name="dna")
    scores = ACTIVATIONS[cell.activation](name="activation")(scan(dna))
    pooled = pooling_layer(cell)(scores, mask=SequenceMask(name="mask")(dna))
    if windowed:
        pooled = flattened(pooled)
    return keras.Model(dna, link(logits(pooled)), name="motif_cnn")
