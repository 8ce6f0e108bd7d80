"""The planners' optimizer, beside torch's AdamW."""

import torch
from torch import nn

from robomem.training.soap import Soap


def adamw(weights, weight_decay, lr):
    return torch.optim.AdamW(weights, lr, betas=(0.95, 0.98), weight_decay=weight_decay)


def descend(kind, loss, shape, steps, lr, weight_decay=0.0):
    weight = nn.Parameter(torch.ones(shape))
    optimizer = kind([weight], weight_decay, lr)
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = lr * (1 - step / steps)
        optimizer.zero_grad()
        loss(weight).backward()
        optimizer.step()
    return weight.detach()


def test_on_a_vector_it_is_adamw():
    def loss(weight):
        return (weight - torch.arange(5.0)).sin().sum()

    ours, torchs = (descend(kind, loss, 5, 30, 0.1, weight_decay=0.1) for kind in (Soap, adamw))
    torch.testing.assert_close(ours, torchs)


def test_it_fits_correlated_inputs_where_adamw_crawls():
    torch.manual_seed(0)
    turn = torch.linalg.qr(torch.randn(12, 12))[0]
    inputs, true = torch.randn(200, 12) * torch.logspace(0, -2.5, 12) @ turn, torch.randn(12, 6)

    def loss(weight):
        return (inputs @ (weight - true)).square().mean()

    ours, torchs = (
        (descend(kind, loss, (12, 6), 300, 0.1) - true).norm() for kind in (Soap, adamw)
    )
    assert ours < torchs / 3
