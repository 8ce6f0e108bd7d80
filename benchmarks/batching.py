"""Episodes an hour with and without --batch, for a stand-in model with a fixed cost.

    python benchmarks/batching.py [--chunk 5] [--image-size 96] [--batch 16] [--steps 400]

A call costs 50 ms, and 2 ms more for each observation. The model looks through both cameras and
keeps the arm moving, so every frame is drawn. Time is one core's CPU time for the whole of
`evaluate`, plus the model's cost, which is added and not slept. So a busy machine will do.
"""

import argparse
import os
import tempfile
import time
from typing import Any

import numpy as np

import robomem

CALL_SECONDS, OBSERVATION_SECONDS = 0.050, 0.002


class StandIn:
    def __init__(self, chunk: int, image_size: int) -> None:
        self.chunk, self.image_size = chunk, image_size
        self.seconds = 0.0

    def act_batch(self, observations: list[Any], states: list[dict[str, Any]]) -> list[np.ndarray]:
        self.seconds += CALL_SECONDS + OBSERVATION_SECONDS * len(observations)
        for state in states:
            if "noise" not in state:
                state["noise"] = np.random.default_rng(state["seed"])
        return [state["noise"].uniform(-0.2, 0.2, (self.chunk, 7)) for state in states]


def main(chunk: int, image_size: int, batch: int, steps: int) -> None:
    def play(size: int, episodes: int, steps: int) -> tuple[list[Any], float, float]:
        model, start = StandIn(chunk, image_size), time.process_time()
        options = {"tasks": "7", "episodes": episodes, "max_steps": steps, "videos": 0}
        with tempfile.TemporaryDirectory() as folder:
            run = robomem.evaluate(model, out=folder, batch=size, **options)
            played = sorted(run.episodes, key=lambda episode: episode.key)
        return played, time.process_time() - start, model.seconds

    play(1, 1, 1)  # or the first run alone would pay for imports and shaders
    rates, results = [], []
    for size in (1, batch):
        played, simulating, modelling = play(size, batch, steps)
        results.append(played)
        rates.append(3600 * batch / (simulating + modelling))
        parts = f"{modelling:.1f} s in the model, {simulating:.1f} s in robomem"
        print(f"batch {size:>3}: {rates[-1]:>6,.0f} episodes an hour ({parts})")
    print(f"{rates[1] / rates[0]:.1f} times as many. Equal results: {results[0] == results[1]}")


if __name__ == "__main__":
    os.environ["LP_NUM_THREADS"] = "0"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chunk", type=int, default=5, help="actions run from each call")
    parser.add_argument("--image-size", type=int, default=96)
    parser.add_argument("--batch", type=int, default=16, help="and episodes")
    parser.add_argument("--steps", type=int, default=400, help="of each episode")
    main(**vars(parser.parse_args()))
