"""Each model's recipes: the settings that an experiment has unless it states others."""

from typing import Any, NamedTuple


class Recipe(NamedTuple):
    summary: str
    experiment: dict[str, Any]
    training: dict[str, Any]
    window: int | None
    pooling_options: dict[str, dict[str, Any]]  # where they differ from the layer's own defaults


def reads_fixed_positions(model: str, window: int | None) -> bool:
    return model != "motif_cnn" or bool(window)


MODELS = {
    "motif_cnn": {
        "published": Recipe(
            "One layer of motif scanners, pooled over the whole sequence (Luo et al. 2020).",
            {"kernels": [128], "kernel_length": 24, "activation": "leaky_relu", "motifs": {}},
            {"epochs": 100, "patience": 10, "batch_size": 32, "learning_rate": 0.01},
            window=None,
            pooling_options={"expectation": {"q": 10}},
        ),
        "tuned": Recipe(
            "The same layer on both strands, with the settings that did best in validation.",
            {
                "kernels": [256],
                "kernel_length": 19,
                "activation": "relu",
                "strands": "both",
                "start": "words",
                "dropout": 0.1,
                "motifs": {},
            },
            {
                "epochs": 100,
                "patience": 4,
                "batch_size": 32,
                "learning_rate": 0.006,
                "decay": 0.4,
                "average_weights": True,
                "fresh_shuffles": True,
            },
            window=None,
            pooling_options={"expectation": {"m": 0.6, "q": 10}},
        ),
    },
    "barcode_cnn": {
        "published": Recipe(
            "Short filters, pooled in windows of 4, then 256 hidden units (Coronel et al. 2024).",
            {
                "kernels": [64],
                "kernel_length": 3,
                "activation": "relu",
                "hidden": 256,
                "dropout": 0.5,
            },
            {"epochs": 15, "patience": None, "batch_size": 128, "learning_rate": 0.001},
            window=4,
            pooling_options={"capsule": {"stride": 4}},
        ),
    },
    "als_net": {
        "published": Recipe(
            "A deep network on a cohort's best promoters, chosen by screening (Yin et al. 2019).",
            {"hidden": 256},
            {
                "epochs": 30,
                "patience": None,
                "batch_size": 32,
                "learning_rate": 0.002,
                "optimiser": "adagrad",
                "step_decay": 1e-4,
            },
            window=None,
            pooling_options={},
        ),
    },
}
