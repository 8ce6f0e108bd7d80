"""Ways to drive an environment by hand."""

from contextlib import contextmanager

import numpy as np

from robomem.skills.executor import SkillsExecutor
from robomem.skills.motion import CLOSE, OPEN, Hand
from robomem.tasks.catalog import select_tasks
from robomem.tasks.env import TaskEnv

ARENA = [task.id for task in select_tasks()]
ONE_OF_EACH_KIND = ["2", "4", "7", "12", "20", "22", "25"]


class Driver:
    def __init__(self, env, seed=50, grasps=None, **hidden):
        self.env, self.sim, self.ending = env, env.sim, {}
        matches = [
            number
            for number, variant in enumerate(env.decisions.variants)
            if hidden.items() <= variant.hidden.items()
        ]
        env.reset(seed=seed, options={"variant": matches[0]} if hidden else None)
        self.executor = SkillsExecutor(grasps)
        self.executor.reset(env.sim, seed)

    def step(self, action):
        if not self.ending:
            self.ending = self.env.step(action)[4]

    def do(self, *subtasks):
        """Give each subtask to the executor until the hand has been still for over a second."""
        for text in subtasks:
            still = 0
            while still < 25 and not self.ending:
                action = self.executor.act(text)
                self.step(action)
                still = still + 1 if np.abs(action.reshape(-1, 7)[:, :6]).max() < 0.02 else 0
        return self

    def follow_oracle(self, until_position=None):
        while not self.ending and self.env.scorer.position != until_position:
            self.step(self.executor.act(str(self.env.next_subtask())))
        return self

    def move(self, position, rotation=None):
        """Move in a straight line, keeping whatever is held."""
        hand = Hand(self.sim, self.sim.arm)
        hand.grip = CLOSE if self.sim.held else OPEN
        rotation = self.sim.arm.rest_rotation if rotation is None else rotation
        for action in hand.move(np.array(position, float), rotation):
            self.step(action)

    def wait(self, steps, grip=0.0):
        for _ in range(steps):
            self.step([0, 0, 0, 0, 0, 0, grip])

    def teleport(self, item, position):
        self.sim.items[item].qpos[:3] = position


@contextmanager
def driving(task, seed=50, grasps=None, **hidden):
    with TaskEnv(task, cameras=False, detail="fast") as env:
        yield Driver(env, seed, grasps, **hidden)
