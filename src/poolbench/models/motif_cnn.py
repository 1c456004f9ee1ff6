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
from poolbench.models.strands import EndToEnd, OtherStrand, strand_step


def motif_cnn(cell: Cell, classes: int, length: int) -> keras.Model:
    """One layer of motif scanners, pooled over the whole sequence (Luo et al. 2020)."""
    require_room(cell, length, classes)
    # Made before the pooling layer, so that a seed starts every method from the same weights.
    scan = keras.layers.Conv1D(cell.kernels, cell.kernel_length, padding="same", name="scan")
    classify = classifier(cell, classes)
    activation, pooling = ACTIVATIONS[cell.activation](name="activation"), pooling_layer(cell)

    windowed = pooling.window is not None  # each window then has weights of its own
    dna = keras.Input((length if windowed else None, 4), name="dna")
    scores, mask = activation(scan(dna)), SequenceMask(name="mask")(dna)
    if cell.strands == "both":
        other = activation(scan(OtherStrand(name="other_strand")(dna, mask)))
        join = EndToEnd(strand_step(pooling), name="both_strands")
        scores, mask = join(scores, other), join(mask, mask)
    pooled = pooling(scores, mask=mask)
    return keras.Model(dna, classify(flattened(pooled) if windowed else pooled), name="motif_cnn")
