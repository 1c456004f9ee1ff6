"""A plain PyTorch loop."""

import torch
from torch.nn import functional as f

from peers.torch_networks import network

torch.set_num_threads(1)
torch.set_flush_denormal(True)


def trainer(cell, classes, length, onednn):
    """`train(training data, validation data, epochs)`, and a function to predict with."""
    torch.backends.mkldnn.enabled = onednn
    torch.manual_seed(cell.seed)
    model, training = network(cell, classes, length), cell.training
    kind = {"adam": torch.optim.Adam, "adagrad": torch.optim.Adagrad}[training.optimiser]
    optimiser = kind(model.parameters(), training.learning_rate, eps=1e-7, fused=True)

    def loss(logits, y):
        if logits.shape[1] == 1:
            return f.binary_cross_entropy_with_logits(logits[:, 0], y.float())
        return f.cross_entropy(logits, y)

    @torch.no_grad()
    def logits(x):
        model.eval()
        return torch.cat([model(part) for part in _channels_first(x).split(training.batch_size)])

    def train(records, validation, epochs):
        x, y = _channels_first(records[0]), torch.from_numpy(records[1]).long()
        for _ in range(epochs):
            model.train()
            for rows in torch.randperm(len(x)).split(training.batch_size):
                optimiser.zero_grad()
                loss(model(x[rows]), y[rows]).backward()
                optimiser.step()
            if validation:
                loss(logits(validation[0]), torch.from_numpy(validation[1]).long())

    def predict(x):
        found = logits(x)
        return (found.sigmoid() if found.shape[1] == 1 else found.softmax(1)).numpy()

    return train, predict


def _channels_first(x):
    return torch.from_numpy(x).transpose(1, 2).contiguous()
