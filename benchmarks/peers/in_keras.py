"""Plain Keras `fit`. Networks take maxima before the activation, which is quicker and the same."""

import keras
from keras import layers, ops

from poolbench.models import build


def network(cell, classes, length):
    if cell.model == "als_net" or cell.pooling == "capsule":
        return build(cell, classes, length)
    dna, kernels = keras.Input((length, 4)), 4 if cell.pooling == "hsp" else cell.kernels
    if cell.model == "barcode_cnn":
        x = _in_windows(cell, layers.Conv1D(kernels, cell.kernel_length)(dna))
        x = layers.Dropout(cell.dropout)(layers.Dense(cell.hidden, "relu")(layers.Flatten()(x)))
        return keras.Model(dna, layers.Dense(classes, "softmax")(x))
    x = layers.Conv1D(kernels, cell.kernel_length, padding="same")(dna)
    return keras.Model(dna, layers.Dense(1, "sigmoid")(_whole(cell, x, length)))


def _in_windows(cell, x):
    window = cell.options["window"]
    top, mean = layers.MaxPooling1D(window), layers.AveragePooling1D(window)
    match cell.pooling:
        case "max":
            return ops.relu(top(x))
        case "average":
            return mean(ops.relu(x))
        case "max_average":
            return layers.Concatenate()([ops.relu(top(x)), mean(ops.relu(x))])
        case "hsp":
            x = ops.relu(top(x))
            return (x[:, :, 0::2] + x[:, :, 1::2]) / 2
    return cell.method().layer_class()(**cell.options)(ops.relu(x))


def _whole(cell, x, length):
    activate = layers.ReLU(negative_slope=0.5, max_value=10)
    match cell.pooling:
        case "max":
            return activate(layers.MaxPooling1D(length)(x))[:, 0]
        case "average":
            return layers.GlobalAveragePooling1D()(activate(x))
        case "expectation":
            q = cell.options["q"]
            x = ops.pad(x, [(0, 0), (0, -length % q), (0, 0)], constant_values=-1e9)
            x = activate(layers.MaxPooling1D(q)(x))
            return ops.sum(x * ops.softmax(x, axis=1), axis=1)
    # Keras has no such layer, so its user would import ours.
    return cell.method().layer_class()(**cell.options)(activate(x))


def trainer(cell, classes, length, xla, steps_per_call=32):
    """`train(training data, validation data, epochs)`, and a function to predict with."""
    keras.utils.set_random_seed(cell.seed)
    model, training = network(cell, classes, length), cell.training
    optimiser = {"adam": keras.optimizers.Adam, "adagrad": keras.optimizers.Adagrad}
    model.compile(
        optimiser[training.optimiser](training.learning_rate),
        "sparse_categorical_crossentropy" if classes > 2 else "binary_crossentropy",
        jit_compile=xla,
        steps_per_execution=steps_per_call,
    )

    def train(records, validation, epochs, callbacks=()):
        options = {"validation_data": validation, "callbacks": list(callbacks), "verbose": 0}
        return model.fit(*records, training.batch_size, epochs, **options)

    return train, lambda x: model.predict(x, 512, verbose=0)
