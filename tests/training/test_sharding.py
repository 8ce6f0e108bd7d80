"""Two CPU processes shard, save and resume, and end where one process does."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file, save_file
from training import sharded_runs
from training.sharded_runs import train

from robomem.core.errors import InputError

SHARDS = ["planner-step4-1of2-state.safetensors", "planner-step4-2of2-state.safetensors"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("sharded")
    train(root / "alone")
    train(root / "begun-alone", stop_at=2)
    launch = ["torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    script = ["--nproc-per-node", "2", sharded_runs.__file__, root]
    subprocess.run([sys.executable, "-m", *launch, *script], check=True, timeout=300)
    return root


@pytest.fixture
def stopped(runs, tmp_path):
    return shutil.copytree(runs / "begun-sharded", tmp_path / "run")


def weights(folder):
    return load_file(folder / "model.safetensors")


def losses(folder):
    lines = (folder / "losses.jsonl").read_text().splitlines()
    return [json.loads(line)["figures"]["loss"] for line in lines]


@pytest.mark.parametrize("run", ["unbroken", "begun-alone"])
def test_sharding_changes_neither_the_losses_nor_the_weights(runs, run):
    assert losses(runs / run) == pytest.approx(losses(runs / "alone"), rel=1e-5)
    torch.testing.assert_close(weights(runs / run), weights(runs / "alone"))


def test_a_sharded_run_resumes_to_the_very_same_weights(runs):
    resumed, unbroken = weights(runs / "resumed"), weights(runs / "unbroken")
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=0)


def test_one_process_resumes_what_two_began(runs, stopped):
    train(stopped)
    torch.testing.assert_close(weights(stopped), weights(runs / "alone"))
    assert [path.name for path in stopped.glob("*-state.*")] == ["planner-state.safetensors"]


def test_each_process_saves_only_its_own_rows(stopped):
    assert sorted(path.name for path in stopped.glob("*-step*")) == SHARDS
    for name, rows in zip(SHARDS, (4, 3), strict=True):
        saved = load_file(stopped / name)
        assert saved["model/embedding.weight"].shape == saved["0/exp_avg"].shape == (rows, 5)


def test_bf16_computes_in_bfloat16_and_keeps_float32_weights(runs):
    assert losses(runs / "bf16") != losses(runs / "unbroken")
    assert losses(runs / "bf16") == pytest.approx(losses(runs / "unbroken"), rel=0.02)
    weight = weights(runs / "bf16")["layers.0.weight"]
    assert not torch.equal(weight, weight.bfloat16().float())


@pytest.mark.parametrize(("content", "message"), [(None, "is missing"), (b"cut", "damaged")])
def test_a_lost_shard_is_named(stopped, content, message):
    path = stopped / SHARDS[1]
    path.write_bytes(content) if content else path.unlink()
    with pytest.raises(InputError, match=f"{SHARDS[1]} .*{message}"):
        train(stopped)


def test_a_state_in_the_first_format_resumes_and_a_later_one_is_refused(runs, tmp_path):
    train(tmp_path, stop_at=2)
    path = tmp_path / "planner-state.safetensors"
    saved = {key: value.clone() for key, value in load_file(path).items()}
    save_file(saved | {"progress/format_version": torch.tensor(99)}, path)
    with pytest.raises(InputError, match="newer robomem"):
        train(tmp_path)
    del saved["progress/format_version"], saved["progress/shards"]
    save_file(saved, path)
    train(tmp_path)
    torch.testing.assert_close(weights(tmp_path), weights(runs / "alone"), rtol=0, atol=0)
