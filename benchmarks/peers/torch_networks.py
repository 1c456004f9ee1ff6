"""The three architectures in PyTorch, for inputs of (records, channels, positions).

Maxima are taken before the activation, which is quicker and the same.
"""

import torch
from torch import nn
from torch.nn import functional as f

from poolbench.config.cohorts import WINDOW


def network(cell, classes, length):
    kind = {"motif_cnn": MotifCNN, "barcode_cnn": BarcodeCNN, "als_net": ALSNet}[cell.model]
    if cell.pooling == "hsp":  # it reads no more
        cell = cell.model_copy(update={"kernels": 4})
    return kind(cell, classes, length)


def _activate(x):
    return f.leaky_relu(x, 0.5).clamp(max=10)


def _top(x):
    return _activate(x.max(2).values)


def _soft(x, scores):
    return (x * scores.softmax(2)).sum(2)


def _squash(vectors):
    n = (vectors.square().sum(-1, keepdim=True) + 1e-7).sqrt()
    return vectors * (n / (1 + n * n))


class MotifCNN(nn.Module):
    def __init__(self, cell, classes, length):
        super().__init__()
        k, width, self.method, self.options = (
            cell.kernels,
            cell.kernel_length,
            cell.pooling,
            cell.options,
        )
        self.pad, self.scan = ((width - 1) // 2, width // 2), nn.Conv1d(4, k, width)
        self.out = nn.Linear({"hsp": 2, "max_average": 2 * k}.get(cell.pooling, k), 1)
        own = {
            "attention": [2 * torch.eye(k)],
            "autopool": [torch.zeros(k, 1)],
            "gated": [torch.zeros(3, k)],
            "gem": [torch.tensor(3.0)],
            "capsule": [
                torch.randn(64, k) / k**0.5,
                torch.zeros(64, 1),
                torch.randn(8, 2, 8, 16) / 10,
            ],
        }
        self.own = nn.ParameterList(own.get(cell.pooling, []))

    def forward(self, x):
        x = self.scan(f.pad(x, self.pad))
        return self.route(_activate(x)) if self.method == "capsule" else self.out(self.pool(x))

    def pool(self, x):
        match self.method:
            case "max":
                return _top(x)
            case "expectation":
                runs = _activate(f.max_pool1d(x, self.options["q"], ceil_mode=True))
                return _soft(runs, runs)
            case "hsp":
                return _top(x).view(-1, 2, 2).mean(2)
            case "hsp_positional":
                return (_top(x[:, :, 0::2]) + _top(x[:, :, 1::2])) / 2
            case "top_k":
                return _activate(x.topk(3, 2, sorted=False).values).mean(2)
            case "stochastic":
                return self.draw(x.clamp(0, 10))
        z = _activate(x)
        match self.method:
            case "average":
                return z.mean(2)
            case "hmax":
                return torch.maximum(z[:, :, 0::2].mean(2), z[:, :, 1::2].mean(2))
            case "l2":
                return z.square().mean(2).sqrt()
            case "gem":
                return (self.own[0] * z.clamp(min=1e-6).log()).exp().mean(2) ** (1 / self.own[0])
            case "logsumexp":
                return z.logsumexp(2) - torch.tensor(z.shape[2]).log()
            case "autopool":
                return _soft(z, self.own[0] * z)
            case "attention":
                return _soft(z, self.own[0] @ z)
        top, mean = z.max(2).values, z.mean(2)
        if self.method == "max_average":
            return torch.cat([top, mean], 1)
        if self.method == "gated":
            share = (self.own[0][0] * top + self.own[0][1] * mean + self.own[0][2]).sigmoid()
        else:
            share = torch.rand_like(top).round() if self.training else 0.5
        return share * top + (1 - share) * mean

    def draw(self, z):
        if not self.training:
            return (z * z).sum(2) / z.sum(2).clamp(min=1e-30)
        reached = z.detach().cumsum(2)
        drawn = torch.searchsorted(reached, torch.rand(*z.shape[:2], 1) * reached[:, :, -1:])
        return z.gather(2, drawn)[:, :, 0]

    def route(self, x):
        """With sums taken before the poses, as ours are, so that no vote is stored."""
        primary, offsets, poses = self.own
        x = x - x.mean(2, keepdim=True)
        x = x * (x.square().mean((1, 2), keepdim=True) + 1e-7).rsqrt()
        capsules = _squash((primary @ x + offsets).view(len(x), 8, 8, -1).transpose(2, 3))
        capsules = capsules / (8 * x.shape[2]) ** 0.5
        agreement = x.new_zeros(len(x), 8, 2, x.shape[2])
        for left in 2, 1, 0:
            gathered = agreement.softmax(2) @ capsules
            outputs = _squash(torch.einsum("bkjd,kjde->bje", gathered, poses))
            if left:
                expected = torch.einsum("bje,kjde->bkjd", outputs, poses)
                agreement = agreement + expected @ capsules.transpose(2, 3)
        return outputs.norm(dim=2).log()


class BarcodeCNN(nn.Module):
    def __init__(self, cell, classes, length):
        super().__init__()
        k, self.method, self.window = cell.kernels, cell.pooling, cell.options["window"]
        windows = (length - cell.kernel_length + 1) // self.window
        self.scan = nn.Conv1d(4, k, cell.kernel_length)
        self.head = nn.Sequential(
            nn.Flatten(),
            nn.Linear(windows * {"hsp": 2, "max_average": 2 * k}.get(cell.pooling, k), cell.hidden),
            nn.ReLU(),
            nn.Dropout(cell.dropout),
            nn.Linear(cell.hidden, classes),
        )

    def forward(self, x):
        return self.head(self.pool(self.scan(x), self.window))

    def pool(self, x, window):
        match self.method:
            case "max":
                return f.max_pool1d(x, window).relu()
            case "average":
                return f.avg_pool1d(x.relu(), window)
            case "max_average":
                return torch.cat(
                    [f.max_pool1d(x, window).relu(), f.avg_pool1d(x.relu(), window)], 1
                )
            case "hsp":
                x = f.max_pool1d(x, window).relu()
                return (x[:, 0::2] + x[:, 1::2]) / 2
            case "hmax":
                x = x[:, :, : x.shape[2] // window * window].relu()
                return torch.maximum(*(f.avg_pool1d(x[:, :, n::2], window // 2) for n in (0, 1)))


def _block(inputs, filters, sizes=(2, 2, 2)):
    block = nn.Sequential()
    for size in sizes:
        conv = nn.Conv2d(filters if len(block) else inputs, filters, size, padding="same")
        nn.init.kaiming_uniform_(conv.weight, nonlinearity="relu")
        block.extend([conv, nn.ReLU(inplace=True)])
    return block


def _separable(inputs, filters):
    each = nn.Conv2d(inputs, inputs, 2, padding="same", groups=inputs, bias=False)
    return nn.Sequential(each, _block(inputs, filters, [1]))


class ALSNet(nn.Module):
    """With max pooling. Channels lie last in memory, which oneDNN is quickest with."""

    def __init__(self, cell, classes, length):
        super().__init__()
        self.image = nn.Sequential(
            nn.Conv1d(1, 256, WINDOW, WINDOW),
            nn.Conv1d(256, 256, 1),
            nn.BatchNorm1d(256),
            nn.ReLU(),
        )
        self.trunk = nn.Sequential(
            _block(length // WINDOW, 64, (3, 2, 2)),
            nn.MaxPool2d(2),
            _separable(64, 128),
            nn.MaxPool2d(2),
            _block(128, 256, [1]),
        )
        self.separated = nn.Sequential(_block(256, 64, (2, 2)), _separable(64, 64))
        self.plain, self.join, self.first = _block(256, 64), _block(64, 128), _block(128, 64)
        self.second, self.last = _block(64, 64), _block(64, 128)
        self.head = nn.Sequential(
            nn.Linear(128, 256), nn.ReLU(), nn.Linear(256, 16), nn.ReLU(), nn.Linear(16, classes)
        )
        self.to(memory_format=torch.channels_last)

    def forward(self, x):
        trunk = self.trunk(self.image(x).view(len(x), 16, 16, -1).permute(0, 3, 1, 2))
        separated, plain = self.separated(trunk), self.plain(trunk)
        first = self.first(f.max_pool2d(self.join(torch.cat([plain, separated], 3)), (1, 2)))
        second = self.second(separated + plain + first)
        return self.head(self.last(second + first).amax((2, 3)))
