import keras

from poolbench.config.cells import Cell
from poolbench.models.head import Head
from poolbench.models.layers import ACTIVATIONS, SequenceMask, require_room


def barcode_cnn(cell: Cell, classes: int, length: int) -> keras.Model:
    """Short filters, pooled in windows that each keep their place (Coronel et al. 2024)."""
    assert cell.activation and cell.kernel_length
    require_room(cell, length - cell.kernel_length + 1, classes)
    scan = keras.layers.Conv1D(cell.kernels, cell.kernel_length, name="scan")
    head = Head(cell, classes, fixed_positions=True)

    dna = keras.Input((length, 4), name="dna")
    scores = ACTIVATIONS[cell.activation](name="activation")(scan(dna))
    mask = SequenceMask(skip=cell.kernel_length - 1, name="mask")(dna)
    return keras.Model(dna, head(scores, mask), name="barcode_cnn")
