"""The peers' networks, as a careful user of plain Keras or PyTorch would write them.

Both take maxima before the activation, which is quicker and gives the same model.
"""

Q = 10


def keras_network(task):
    import keras
    from keras import layers, ops

    cell, window = task.cell, task.cell.options["window"]
    dna = keras.Input((task.length, 4))
    if task.model == "barcode_cnn":
        x = layers.Conv1D(cell.kernels, cell.kernel_length)(dna)
        if task.pooling == "max":
            x = ops.relu(layers.MaxPooling1D(window)(x))
        elif task.pooling == "hsp":
            x = ops.relu(layers.MaxPooling1D(window)(x[:, :, :4]))
            x = (x[:, :, 0::2] + x[:, :, 1::2]) / 2
        else:
            x = ops.relu(x)
            both = layers.MaxPooling1D(window)(x), layers.AveragePooling1D(window)(x)
            x = layers.Concatenate()(both)
        x = layers.Dropout(0.5)(layers.Dense(256, "relu")(layers.Flatten()(x)))
        return keras.Model(dna, layers.Dense(len(task.data.classes), "softmax")(x))

    x = layers.Conv1D(cell.kernels, cell.kernel_length, padding="same")(dna)
    activate = layers.ReLU(negative_slope=0.5, max_value=10)
    if task.pooling == "max":
        x = activate(layers.MaxPooling1D(task.length)(x))[:, 0]
    elif task.pooling == "average":
        x = layers.GlobalAveragePooling1D()(activate(x))
    elif task.pooling == "expectation":
        if task.length % Q:
            x = ops.pad(x, [(0, 0), (0, -task.length % Q), (0, 0)], constant_values=-1e9)
        x = activate(layers.MaxPooling1D(Q)(x))
        x = ops.sum(x * ops.softmax(x, axis=1), axis=1)
    else:  # Keras has no such layer, so its user would import ours
        x = cell.method().layer_class()()(activate(x))
    return keras.Model(dna, layers.Dense(1, "sigmoid")(x))


def torch_network(task, weights):
    """`loss(x, y, training)`, for x as (records, 4, positions)."""
    import torch
    from torch.nn import functional as f

    kernel, bias, *rest = weights
    window = task.cell.options["window"]

    def barcode_loss(x, y, training):
        x = f.conv1d(x, kernel, bias)
        if task.pooling == "max":
            x = f.max_pool1d(x, window).relu()
        elif task.pooling == "hsp":
            x = f.max_pool1d(x[:, :4], window).relu()
            x = (x[:, 0::2] + x[:, 1::2]) / 2
        else:
            x = x.relu()
            x = torch.cat([f.max_pool1d(x, window), f.avg_pool1d(x, window)], 1)
        x = f.dropout(f.linear(x.flatten(1), *rest[:2]).relu(), 0.5, training)
        return f.cross_entropy(f.linear(x, *rest[2:]), y[:, 0].long())

    def activate(x):
        return f.leaky_relu(x, 0.5).clamp(max=10)

    def soft(x, scores):
        return (x * scores.softmax(2)).sum(2)

    def stochastic(z, training):
        if not training:
            return (z * z).sum(2) / z.sum(2).clamp(min=1e-30)
        reached = z.detach().cumsum(2)
        drawn = torch.searchsorted(reached, torch.rand(*z.shape[:2], 1) * reached[:, :, -1:])
        return z.gather(2, drawn)[:, :, 0]

    pool = {
        "max": lambda x, _: activate(x.max(2).values),
        "average": lambda x, _: activate(x).mean(2),
        "expectation": lambda x, _: soft(b := activate(f.max_pool1d(x, Q, ceil_mode=True)), b),
        "attention": lambda x, _: soft(z := activate(x), rest[0] @ z),
        "autopool": lambda x, _: soft(z := activate(x), rest[0][:, None] * z),
        "top_k": lambda x, _: activate(x.topk(3, 2, sorted=False).values).mean(2),
        "stochastic": lambda x, training: stochastic(x.clamp(0, 10), training),
    }

    def motif_loss(x, y, training):
        x = pool[task.pooling](f.conv1d(x, kernel, bias), training)
        return f.binary_cross_entropy_with_logits(f.linear(x, *rest[-2:]), y)

    return barcode_loss if task.model == "barcode_cnn" else motif_loss
