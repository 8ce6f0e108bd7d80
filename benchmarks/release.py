"""Play the arena with an earlier release and with this checkout, and compare outcomes and time.

    python benchmarks/release.py [--commit 8fc3d4d] [--episodes 1]

The two run side by side, each in one worker, so that whatever else the machine does falls on both.
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import tyro
from studies import print_table

_CHECKOUT = Path(__file__).parents[1]
_AGENTS = (("oracle", "skills"), ("predimem", "skills"), ("predimem", "flow"))


def start(source: Path, out: Path, *options: object) -> subprocess.Popen[bytes]:
    words = ["eval", *options, "--workers", 1, "--videos", 0, "--out", out]
    command = [sys.executable, "-m", "robomem", *map(str, words)]
    environment = os.environ | {"PYTHONPATH": str(source)}
    return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    """Wait for it. Its worker's time is included."""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{process.args} failed.")
    return usage.ru_utime + usage.ru_stime


def endings(run: Path) -> dict[tuple[str, int], tuple[str, int]]:
    episodes = map(json.loads, (run / "episodes.jsonl").read_text().splitlines())
    return {(one["task"], one["seed"]): (one["outcome"], one["steps"]) for one in episodes}


def main(commit: str = "8fc3d4d", episodes: int = 1) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=_CHECKOUT)
        subprocess.run(["tar", "-x", "-C", scratch], input=archive, check=True)
        for source in (Path(scratch, "src"), _CHECKOUT / "src"):  # as an installation does
            compileall.compile_dir(source, quiet=1)
        for planner, executor in _AGENTS:
            # The release's own weights on both sides, so that only the code differs.
            weights = Path(scratch, "src/robomem/models/weights/arena")
            parts = [
                weights / one if (weights / one).exists() else one for one in (planner, executor)
            ]
            options = "--policy", parts[0], "--executor", parts[1], "--episodes", episodes
            then, now = (Path(scratch, f"{when}-{planner}-{executor}") for when in ("then", "now"))
            sides = [
                start(Path(scratch, "src"), then, *options),
                start(_CHECKOUT / "src", now, *options, "--suite", "arena-v0"),
            ]
            before, after = map(cpu_seconds, sides)
            same = f"{len(endings(then).items() & endings(now).items())} of {len(endings(then))}"
            rows.append(
                [planner, executor, same, f"{before:.0f}", f"{after:.0f}", f"{after / before:.2f}"]
            )
    headings = ["Planner", "Executor", "Same outcome and steps", "CPU s then", "CPU s now", "Ratio"]
    print_table(headings, rows)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
