import keras

from poolbench.config.cells import Cell
from poolbench.models.head import Head
from poolbench.models.layers import ACTIVATIONS, SequenceMask, require_room
from poolbench.models.strands import EndToEnd, OtherStrand, strand_step


def motif_cnn(cell: Cell, classes: int, length: int) -> keras.Model:
    """One layer of motif scanners, pooled over the whole sequence (Luo et al. 2020)."""
    assert cell.activation
    require_room(cell, length, classes)
    scan = keras.layers.Conv1D(cell.kernels, cell.kernel_length, padding="same", name="scan")
    activation, head = ACTIVATIONS[cell.activation](name="activation"), Head(cell, classes)

    windowed = head.pooling.window is not None  # each window then has weights of its own
    dna = keras.Input((length if windowed else None, 4), name="dna")
    scores, mask = activation(scan(dna)), SequenceMask(name="mask")(dna)
    if cell.strands == "both":
        other = activation(scan(OtherStrand(name="other_strand")(dna, mask)))
        join = EndToEnd(strand_step(head.pooling), name="both_strands")
        scores, mask = join(scores, other), join(mask, mask)
    return keras.Model(dna, head(scores, mask), name="motif_cnn")
