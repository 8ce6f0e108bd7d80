"""Drawing from threads and forked children."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from robomem.tasks.env import TaskEnv

FORKING = """
import gymnasium, numpy as np, robomem
def make():
    return gymnasium.make("robomem/Arena-07-v1", image_size=32)
parents = make()
expected = parents.reset(seed=5)[0]["observation/image"]
# One child draws with what the parent built, and the other builds its own.
envs = gymnasium.vector.AsyncVectorEnv([lambda: parents, make], context="fork", shared_memory=False)
envs.reset(seed=[1, 2])
images = envs.reset(seed=[5, 5])[0]["observation/image"]
envs.close()
print((images == expected).all(), (parents.reset(seed=6)[0]["observation/image"] != expected).any())
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_children_draw_what_their_parent_does():
    command = [sys.executable, "-c", FORKING]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "True True\n"


def test_threads_draw_at_once_and_pass_environments_between_them():
    def frames(env):
        return [env.reset(seed=seed)[0]["observation/image"] for seed in range(4)]

    with TaskEnv("7", image_size=32) as first, TaskEnv("25", image_size=48) as second:
        expected = frames(first)
        with ThreadPoolExecutor(2) as threads:
            again, other = threads.map(frames, (first, second))
        assert np.array_equal(again, expected) and np.array_equal(other, frames(second))
