"""SOAP beside torch's AdamW, and its state on disk."""

import pytest
import torch
from safetensors.torch import load, save
from torch import nn

from robomem.training.soap import Soap

SHAPES = [(5,), (4, 3), (9, 3), (4, 2, 3, 3)]


def descend(optimizer, loss, steps, lr=0.1):
    (weight,) = optimizer.param_groups[0]["params"]
    for step in steps:
        optimizer.param_groups[0]["lr"] = lr * (1 - step / 300)
        optimizer.zero_grad()
        loss(weight).backward()
        optimizer.step()
    return weight.detach()


def wavy(weight):
    return (weight - torch.arange(weight.numel()).view_as(weight) / 3).sin().sum()


def soap(values):
    return Soap([nn.Parameter(values.clone())], 0.01, longest_side=8)


def test_it_fits_correlated_inputs_where_adamw_crawls():
    torch.manual_seed(0)
    turn = torch.linalg.qr(torch.randn(12, 12))[0]
    inputs, true = torch.randn(200, 12) * torch.logspace(0, -2.5, 12) @ turn, torch.randn(12, 6)

    def error(kind):
        optimizer = kind([nn.Parameter(torch.ones(12, 6))], weight_decay=0)
        found = descend(optimizer, lambda one: (inputs @ (one - true)).square().mean(), range(300))
        return (found - true).norm()

    assert error(Soap) < error(torch.optim.AdamW) / 3


@pytest.mark.parametrize("shape", SHAPES)
def test_it_goes_on_from_a_file_as_if_it_had_not_stopped(shape):
    first = soap(torch.ones(shape))
    second = soap(descend(first, wavy, range(15)))
    stored = load(save(first.state_dict()["state"][0]))
    second.load_state_dict(second.state_dict() | {"state": {0: stored}})
    torch.testing.assert_close(*(descend(one, wavy, range(15, 45)) for one in (first, second)))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_state_of_format_2_keeps_its_momentum(shape):
    matrix = shape if len(shape) < 3 else (4, 18)
    state = {"step": torch.tensor(500.0), "exp_avg": torch.ones(matrix)}
    state["exp_avg_sq"] = torch.full(matrix, 4.0)
    for side, size in enumerate(matrix):
        if len(matrix) == 2 and size <= 8:
            state |= {f"covariance_{side}": torch.eye(size), f"basis_{side}": torch.eye(size)}
    optimizer = soap(torch.zeros(shape))
    optimizer.load_state_dict(optimizer.state_dict() | {"state": {0: state}})
    moved = descend(optimizer, lambda weight: 0 * weight.sum(), [0])
    expected = -0.1 * 0.95 / (4 * 0.98) ** 0.5  # Adam's step on a gradient of zero
    torch.testing.assert_close(moved, torch.full(shape, expected), rtol=2e-3, atol=0)
