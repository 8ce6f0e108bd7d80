"""Forgetting curves on the suite `endurance`: seven memories of 8 frames, over one dial.

    python benchmarks/forgetting.py delay|load|distractors [--episodes 3]

`perfect-reader` acts alike with every memory until its first wrong guess, which ends the episode.
So one episode, played with the true evidence, scores them all, where `robomem curve` plays one for
each. It resumes, in runs/forgetting.
"""

import json
from collections import deque
from pathlib import Path
from statistics import fmean
from typing import Literal

import tyro

from robomem.agent.parts.privileged import PerfectReader
from robomem.agent.settings.agent_settings import simulated_agent
from robomem.agent.simulation import SimulationDriver
from robomem.agent.surroundings import TrueState
from robomem.core.conventions import FRAMES_KEY
from robomem.core.files import write_json
from robomem.core.protocols import Frame
from robomem.evaluation.episode import play_episode
from robomem.evaluation.statistics import wilson_interval
from robomem.memory import shortcuts
from robomem.memory.uniform import UniformMemory
from robomem.tasks.catalog import select_tasks
from robomem.tasks.dealer import Dealer
from robomem.tasks.definition import Task
from robomem.tasks.dials import format_dials
from robomem.tasks.env import TaskEnv

OUT = Path("runs/forgetting")
VALUES = {"delay": (15, 120, 600, 3600), "load": (1, 3, 6), "distractors": (0, 4, 12)}
PLAYED, CAPACITY = "True evidence", 8
OTHERS = {
    "First frames": shortcuts.FirstFrames,
    "Last frames": shortcuts.LastFrames,
    "Evenly spaced": UniformMemory,
    "Random": shortcuts.RandomFrames,
    "Most changed": shortcuts.MostChanged,
    "First events": shortcuts.FirstEvents,
}


class AllMemories(shortcuts.TrueEvidence):
    """The true evidence. Beside it each other memory is fed, and read by a reader of its own."""

    cameras, image_size = ("scene",), 96

    def use_true_state(self, truth: TrueState) -> None:
        super().use_true_state(truth)
        self._others = {name: (kind(CAPACITY), PerfectReader()) for name, kind in OTHERS.items()}
        for _, reader in self._others.values():
            reader.use_true_state(truth)

    def reset(self) -> None:
        super().reset()
        self.still_right, self._window = dict(self._others), deque[Frame](maxlen=8)
        for memory, reader in self._others.values():
            memory.reset()
            reader.reset()

    def add(self, frame: Frame) -> None:
        super().add(frame)
        self._window.append(frame)
        for memory, _ in self.still_right.values():
            memory.add(frame)

    def recall(self, prompt: str) -> list[Frame]:
        if self._truth.evidence.due:
            right = str(self._truth.env.next_subtask())
            self.still_right = {
                name: (memory, reader)
                for name, (memory, reader) in self.still_right.items()
                if reader.plan({FRAMES_KEY: [*memory.recall(prompt), *self._window]}) == right
            }
        return super().recall(prompt)


def main(dial: Literal["delay", "load", "distractors"], /, episodes: int = 3) -> None:
    """Print TSR with 95% Wilson intervals. The other dials are at their defaults."""
    memory = AllMemories(CAPACITY)
    driver = SimulationDriver(simulated_agent("perfect-reader", memory=memory))
    rows: dict[str, list[str]] = {name: [] for name in ("Chance", *OTHERS, PLAYED)}
    for value in VALUES[dial]:
        tasks = select_tasks("endurance", dials={dial: value})
        records = [_record(task, episodes, driver, memory) for task in tasks]
        rows["Chance"].append(f"{100 * fmean(one['chance'] for one in records):.0f}")
        winners = [names for one in records for names in one["winners"][:episodes]]
        for name in (*OTHERS, PLAYED):
            wins = sum(name in names for names in winners)
            low, high = wilson_interval(wins / len(winners), len(winners))
            rows[name].append(f"{100 * wins / len(winners):.0f} ({100 * low:.0f}-{100 * high:.0f})")
    print(f"| {dial} | {' | '.join(map(str, VALUES[dial]))} |")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


def _record(task: Task, episodes: int, driver: SimulationDriver, memory: AllMemories) -> dict:
    """The task's chance rate and, for each seed, the memories with which it is solved."""
    path = OUT / format_dials(task.dial_values) / f"{task.id}.json"
    record = json.loads(path.read_text()) if path.exists() else None
    record = record or {"chance": Dealer(task).chance_rate(), "winners": []}
    if len(record["winners"]) < episodes:
        with TaskEnv(task, cameras=False) as env:
            for seed in range(len(record["winners"]), episodes):
                result, _ = play_episode(env, driver, seed)
                if result.is_error:
                    raise RuntimeError(result.traceback)
                record["winners"].append([*memory.still_right, PLAYED] if result.success else [])
                write_json(path, record)
                print(f"{path}, seed {seed}: {result.outcome}", flush=True)
    return record


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
