import keras

from poolbench.config.cells import Cell
from poolbench.models.layers import ACTIVATIONS, SequenceMask, classifier, pooling_layer


def motif_cnn(cell: Cell, classes: int) -> keras.Model:
    """One layer of motif scanners, pooled over the whole sequence (Luo et al. 2020)."""
    # Made before the pooling layer, so that a seed starts every method from the same weights.
    scan = keras.layers.Conv1D(cell.kernels, cell.kernel_length, padding="same", name="scan")
    logits, link = classifier(classes)

    dna = keras.Input((None, 4), name="dna")
    scores = ACTIVATIONS[cell.activation](name="activation")(scan(dna))
    pooled = pooling_layer(cell)(scores, mask=SequenceMask(name="mask")(dna))
    return keras.Model(dna, link(logits(pooled)), name="motif_cnn")
