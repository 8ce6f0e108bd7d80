"""Showing an agent short episodes in which the oracle moves the robot, and noting its answers."""

from collections.abc import Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from robomem.agent.acting import as_chunk
from robomem.agent.parts.batched_policy import BatchMember, act_together
from robomem.agent.process_state import seed_global_generators
from robomem.agent.settings.agent_settings import simulated_agent
from robomem.agent.simulation import SimulationDriver, policy_seed
from robomem.core.conventions import FRAMES_KEY, VALIDATION_SEEDS, Array, Observation
from robomem.core.frame import Frame
from robomem.core.tensors import as_numpy
from robomem.memory.working_memory import MEMORY_KEY
from robomem.tasks.env import TaskEnv

STEPS, STRIDE = 400, 10


@dataclass
class Record:
    """What an agent did in an episode. Each list has an entry for every `STRIDE` steps."""

    policy_seed: int
    answers: list[Any] = field(default_factory=list)  # subtasks, or chunks of actions
    recalled: list[Any] = field(default_factory=list)  # frames' numbers, tokens or text
    questions: list[Observation] = field(default_factory=list)  # if the policy has `act_batch`
    frames: dict[int, Frame] = field(default_factory=dict)  # by number


class Demonstration:
    """The start of an episode, which goes the same way whatever the agent that watches it says."""

    def __init__(self, env: TaskEnv, number: int) -> None:
        self._env, self._seed = env, VALIDATION_SEEDS[number]
        self._actions: list[Array] = []
        env.reset(seed=self._seed)
        with closing(SimulationDriver(simulated_agent("oracle"))) as oracle:
            oracle.reset(env)
            while env.is_running and env.steps < STEPS:
                self._actions.append(oracle.act())
                env.advance(self._actions[-1])

    def shown_to(self, driver: SimulationDriver) -> Record:
        env, agent = self._env, driver.agent
        env.reset(seed=self._seed)
        driver.reset(env)
        record = Record(policy_seed(env))
        for step, action in enumerate(self._actions):
            if agent.planning:
                driver.act()
            else:
                agent.sense(driver.senses)
            if step % STRIDE == 0:
                record.answers.append(
                    agent.subtask if agent.planning else _chunk_at(step, driver, record)
                )
                _note_memory(driver, record)
            env.advance(action)
        agent.budget.count()
        return record


def answers_in_a_batch(policy: Any, records: Sequence[Record]) -> list[list[Array]]:
    """The chunks that `act_batch` gives at each step, when it is asked for all episodes at once."""
    members = [BatchMember(policy) for _ in records]
    for member, record in zip(members, records, strict=True):
        seed_global_generators(record.policy_seed)
        member.reset()
    steps = zip(*(record.questions for record in records), strict=False)
    return [list(map(as_chunk, act_together(members, questions))) for questions in steps]


def _chunk_at(step: int, driver: SimulationDriver, record: Record) -> Array:
    acting = driver.agent.acting
    assert acting
    question = acting.question_at(driver.senses, None, step)
    if isinstance(acting.policy, BatchMember) or hasattr(acting.policy, "act_batch"):
        record.questions.append(deepcopy(question))
    return acting.ask(question, driver.senses.action_size)


def _note_memory(driver: SimulationDriver, record: Record) -> None:
    if (feed := driver.agent.feed) is None:
        return
    context = feed.context(driver.env.prompt)
    record.frames |= {frame.number: frame for frame in feed.working.window}
    kept = [frame.number for frame in context[FRAMES_KEY] if not frame.in_window]
    recalled = context.get(MEMORY_KEY, kept)
    is_tokens = not isinstance(recalled, str | list)
    record.recalled.append(np.array(as_numpy(recalled), float) if is_tokens else recalled)
