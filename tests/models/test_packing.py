"""Weights in eight bits."""

import torch
from safetensors.torch import load_file, save_file

import robomem
from robomem.models.packing import packed
from robomem.models.planner import read_weights


def test_each_row_comes_back_within_half_a_level_and_merges_as_it_would_unpacked(tmp_path):
    torch.manual_seed(0)
    matrix = torch.randn(40, 8, 3, 3) * torch.logspace(-4, 2, 40)[:, None, None, None]
    tensors = {"reader.matrix": matrix, "reader.bias": torch.randn(2000)}
    save_file(packed(tensors), small := tmp_path / "small.safetensors")
    save_file(tensors, whole := tmp_path / "whole.safetensors")
    assert small.stat().st_size < whole.stat().st_size - 2.5 * matrix.numel()
    read = read_weights(small, "reader")
    assert read.keys() == {"matrix", "bias"} and torch.equal(read["bias"], tensors["reader.bias"])
    errors, peaks = (one.abs().flatten(1).amax(1) for one in (read["matrix"] - matrix, matrix))
    assert (errors <= peaks / 253).all()
    robomem.merge(small, whole, alpha=0.5, out=tmp_path / "merged")
    merged = load_file(tmp_path / "merged/model.safetensors")["reader.matrix"]
    torch.testing.assert_close(merged, (read["matrix"] + matrix) / 2)
