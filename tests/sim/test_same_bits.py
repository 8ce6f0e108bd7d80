"""Actions and states have the same bits, whichever code NumPy and BLAS choose for the processor."""

import hashlib
import os
import subprocess
import sys

import numpy as np

from robomem.skills.estimated_grasps import EstimatedGrasps
from robomem.skills.executor import SkillsExecutor
from robomem.skills.expert import StateFeedbackExpert
from robomem.tasks.env import TaskEnv


def digest(task, executor="skills", steps=500):
    """Of the actions and states of an oracle's episode."""
    hashed = hashlib.sha256()
    with TaskEnv(task, cameras=False, max_steps=steps) as env:
        env.reset(seed=50)
        expert = StateFeedbackExpert(env.sim)
        skills = SkillsExecutor(EstimatedGrasps() if executor == "estimated" else None)
        skills.reset(env.sim, 50)
        while env.is_running:
            subtask = env.next_subtask()
            action = expert.act(subtask) if executor == "expert" else skills.act(str(subtask))
            env.advance(action)
            hashed.update(action.tobytes() + env.sim.snapshot().tobytes())
    return hashed.hexdigest()


def digests():
    return " ".join(
        [digest("20"), digest("brush"), digest("7", "expert"), digest("25", "estimated", 99)]
    )


def test_another_processors_code_gives_the_same_episodes():
    optional = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    plain = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": " ".join(optional)}
    command = [sys.executable, __file__]
    other = subprocess.run(command, env=os.environ | plain, capture_output=True, text=True)
    assert other.stdout.strip() == digests(), other.stderr


if __name__ == "__main__":
    print(digests())
