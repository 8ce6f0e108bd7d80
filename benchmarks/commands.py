"""Time robomem's commands on a small and a large input, in CPU-seconds.

    python benchmarks/commands.py [--only generate export-hdf5]

The last column is what one more unit of input costs, so it leaves out starting up. Later commands
read what earlier ones wrote, and the same command resumes. `decompose` and the large `merge` need
the extra `vlm`. `demo` has one size, and `official_scenes.py` times the official scenes. It takes
about half an hour on one core, and needs a POSIX system.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shlex import split
from urllib.request import urlopen

import tyro
from serving import episode
from studies import print_table

import robomem
from robomem.clients.openpi_wire import pack
from robomem.data import open_dataset
from robomem.tasks.env import TaskEnv

_SIZES = "small", "large"
_VLM = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
_ADAPTER = Path(robomem.__file__).parent / "models/weights/vlm/memer-vlm"
_MEMORY = f"{Path(__file__).resolve().parents[1]}/examples/learned_memories.py:Latents"
_SHORT_TRAINING = {
    "planner.yaml": "{encoder: {steps: 100}, planner: {steps: 100}, validation_episodes: 0}",
    "executor.yaml": "{vision_encoder: {steps: 200}, expert: {steps: 200}}",
}

Job = Callable[[str, int], object]  # of the size's name, and the number of units


def _command(*lines: str) -> Job:
    """One line for both sizes, or one for each. A line may use `{size}` and `{n}`."""

    def job(size: str, n: int) -> None:
        line = dict(zip(_SIZES, lines * 2, strict=False))[size].format(size=size, n=n)
        command = [sys.executable, "-m", "robomem", *split(line)]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode and not (line.startswith("decompose") and done.returncode == 1):
            raise SystemExit(f"robomem {line}\n{done.stdout}{done.stderr}")

    return job


@contextmanager
def _serving(line: str) -> Iterator[str]:
    """The address that the command prints. It is stopped afterwards."""
    command = [sys.executable, "-m", "robomem", *split(line)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def _label(size: str, _: int) -> None:
    """A person's marks cannot be typed on a command line, so this goes through the API."""
    truth = open_dataset(data := f"lerobot-{size}")
    marks = {
        index: {segment.start: segment.label for segment in truth[index].segments}
        for index in truth.select(episodes=1)
    }
    robomem.label(data, out=f"labels-{size}", marks=marks, relabel=True, page=False)


def _play(size: str, seconds: int) -> None:
    """A person watches a stream of events until the step limit."""
    line = f"play --tasks order --episodes 1 --max-steps {20 * seconds} --videos 0 --no-browser"
    with _serving(f"{line} --out play-{size}") as url:
        reply, turn = None, {}
        while "result" not in turn:
            with urlopen(url + "turn", reply) as answer:
                turn = json.load(answer)
            reply = json.dumps({"number": turn["number"]}).encode()


def _serve(_: str, observations: int) -> None:
    with TaskEnv("17") as env:
        frame = pack(env.reset(seed=50)[0])
    with _serving("serve --planner curator --executor flow --port 0 --reset-on-connect") as address:
        episode(address, [frame] * observations)


def _export(format: str) -> Job:
    line = f"export data-{{size}} --format {format} --image-size 128 --out {format}-{{size}}"
    return _command(f"{line} --episodes 10")


def _train(part: str) -> Job:
    return _command(f"train {part} data-{{size}} --changes {part}.yaml --out {part}-{{size}}")


# Each command's job, its unit of input, and how many of them the small and the large input have.
_COMMANDS: dict[str, tuple[Job, str, int, int]] = {
    "tasks": (_command("tasks --suite endless", "tasks"), "task", 1, 26),
    "sheet": (_command("sheet search", "sheet dust"), "", 0, 0),
    "check": (_command(f"check {_MEMORY} --tasks 9", f"check {_MEMORY} --tasks order"), "", 0, 0),
    "generate": (
        _command("generate --tasks 17 --episodes {n} --out data-{size}"),
        *("episode", 2, 100),
    ),
    "annotate": (_command("annotate data-{size} --out keyframes-{size}.jsonl"), "episode", 2, 100),
    **{
        f"export-{format}": (_export(format), "episode", 2, 10)
        for format in ("lerobot", "lerobot-v2.1", "hdf5", "sft")
    },
    "label": (_label, "episode", 2, 10),
    "train-planner": (_train("planner"), "episode", 2, 100),
    "train-executor": (_train("executor"), "episode", 2, 100),
    "score": (_command("score data-{size} --planner curator"), "episode", 2, 100),
    "merge": (
        _command(
            "merge planner-small planner-small --out merged-small",
            f"merge {_VLM} {_ADAPTER} --out merged-large",
        ),
        *("", 0, 0),
    ),
    "eval": (
        _command("eval --planner curator --tasks 17 --seed 50 --episodes {n} --out eval-{size}"),
        *("episode", 2, 30),
    ),
    "eval-protocol": (
        _command(
            "eval --planner blind --protocol quick --out run-small",
            "eval --planner blind --protocol arena --out run-large",
        ),
        *("episode", 80, 520),
    ),
    "replay": (_command("replay run-{size}"), "episode", 80, 520),
    "report": (_command("report run-{size}"), "episode", 80, 520),
    "table": (_command("table run-{size} --baselines"), "episode", 80, 520),
    "submit": (
        _command("submit run-{size} --name Blind --description Guesses --out {size}.zip"),
        *("episode", 80, 520),
    ),
    "verify": (_command("verify {size}.zip"), "episode", 80, 520),
    "curve": (
        _command(
            "curve --tasks order --vary delay=30,300 --episodes {n} --seed 50 "
            "--planner perfect-reader --memory uniform --out curve-{size}"
        ),
        *("seed", 1, 10),
    ),
    "audit": (_command("audit --tasks 17 --episodes {n} --out audit-{size}"), "seed", 8, 30),
    "play": (_play, "second", 5, 120),
    "serve": (_serve, "observation", 10, 2400),
    "run": (
        _command(
            "run --robot simulated --planner curator --executor skills --tasks 17 --trials {n} "
            "--unattended --out trials-{size}"
        ),
        *("trial", 1, 3),
    ),
    "decompose": (
        _command(f"decompose 17 --model {_VLM} --rounds 1 --max-steps {{n}} --out {{size}}.yaml"),
        *("step", 2, 16),
    ),
}


def main(only: tuple[str, ...] = tuple(_COMMANDS), out: Path = Path("runs/commands")) -> None:
    """Print the table.

    Args:
        only: Which to time.
        out: The folder for what the commands write, and for their times.
    """
    out.mkdir(parents=True, exist_ok=True)
    os.chdir(out)
    for name, changes in _SHORT_TRAINING.items():
        Path(name).write_text(changes)
    rows = []
    for name in only:
        job, unit, *counts = _COMMANDS[name]
        small, large = (_seconds(name, job, *one) for one in zip(_SIZES, counts, strict=True))
        sizes = f"{counts[0]} and {counts[1]} {unit}s" if unit else ""
        more = f"{(large - small) / (counts[1] - counts[0]):.3f}" if unit else ""
        rows.append([f"`{name}`", sizes, f"{small:.1f}", f"{large:.1f}", more])
    print_table(["Command", "Inputs", "Small", "Large", "One more"], rows)


def _seconds(name: str, job: Job, size: str, count: int) -> float:
    kept = Path(f"{name}-{size}.seconds")
    if not kept.exists():
        start = sum(os.times()[:4])
        job(size, count)
        kept.write_text(f"{sum(os.times()[:4]) - start:.2f}")
        print(f"{name}, {size}: {kept.read_text()} s", file=sys.stderr)
    return float(kept.read_text())


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
