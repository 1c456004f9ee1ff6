import random

import keras
from keras import layers

from poolbench.config.cohorts import WINDOW
from poolbench.models.layers import batch_norm


def promoter_cnn(classes: int, seed: int) -> keras.Model:
    """The small network that screens one promoter's window (Yin et al. 2019)."""
    random.seed(seed)
    x = genotypes = keras.Input((WINDOW, 1), name="genotypes")
    for layer in (
        layers.Conv1D(4, 1, name="calls"),
        layers.Conv1D(32, 4, name="patterns"),
        layers.Dense(148, name="wide"),
        layers.Dense(16, name="narrow"),
    ):
        x = layer(layers.Flatten()(x) if layer.name == "wide" else x)
        x = layers.Activation("softplus")(batch_norm(name=f"{layer.name}_norm")(x))
    logits = layers.Dense(classes, name="logits")(x)
    return keras.Model(genotypes, layers.Softmax()(logits), name="promoter_cnn")
