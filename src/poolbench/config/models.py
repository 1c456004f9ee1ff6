"""Each model's published settings, which are the defaults of an experiment that uses it."""

from typing import Any, NamedTuple


class Published(NamedTuple):
    summary: str
    experiment: dict[str, Any]
    training: dict[str, Any]
    window: int | None
    pooling_options: dict[str, dict[str, Any]]  # where they differ from the layer's own defaults


MODELS = {
    "motif_cnn": Published(
        "One layer of motif scanners, pooled over the whole sequence (Luo et al. 2020).",
        {"kernels": [128], "kernel_length": 24, "activation": "leaky_relu"},
        {"epochs": 100, "patience": 10, "batch_size": 32, "learning_rate": 0.01},
        window=None,
        pooling_options={"expectation": {"q": 10}},
    ),
    "barcode_cnn": Published(
        "Short filters, pooled in windows of 4, then 256 hidden units (Coronel et al. 2024).",
        {"kernels": [64], "kernel_length": 3, "activation": "relu"},
        {"epochs": 15, "patience": None, "batch_size": 128, "learning_rate": 0.001},
        window=4,
        pooling_options={},
    ),
}
