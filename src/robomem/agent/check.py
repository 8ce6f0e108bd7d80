"""`robomem.check`: trying a user's part on two short episodes, to say what it gets wrong."""

import warnings
from collections.abc import Sequence
from contextlib import closing
from inspect import signature
from typing import Any

import numpy as np

from robomem.agent.acting import as_chunk
from robomem.agent.agent import Agent
from robomem.agent.parts.batched_policy import BatchMember, act_together
from robomem.agent.parts.privileged import ScriptedSkills
from robomem.agent.settings.agent_settings import parse_agent, simulated_agent
from robomem.agent.settings.user_code import NamedCode, parse_code, seed_global_generators
from robomem.agent.simulation import SimulationDriver
from robomem.agent.surroundings import Surroundings
from robomem.agent.views import IMAGE_SIZE, GivenObservation, View
from robomem.core.conventions import CAMERAS_BY_ARMS, FRAMES_KEY, Image, Observation
from robomem.core.errors import InputError
from robomem.core.frame import Frame
from robomem.tasks.env import TaskEnv

_TASKS, _SEED, _STEPS, _STRIDE = ("7", "10"), 50, 400, 10
_CAPACITY = 4
_ROUNDING = 0.02  # by which a batch's size can move an action in bfloat16


def check(part: Any) -> None:
    """Try a policy, a planner or a memory on two short episodes, and say what it gets wrong.

    It plays one episode, then the other, and then the first again, which must go as it did before.
    That finds state that survives `reset`. It also finds missing methods, misshapen actions,
    replies that are no text, memories that overrun their capacity or invent frames, and an
    `act_batch` that answers two episodes together otherwise than each alone.

    Args:
        part: An object, its class, or `"FILE.py:FACTORY"`. A memory's class gets the capacity 4.

    Raises:
        InputError: It names the fault.
    """
    code = parse_code(part, "part", [])
    maker = code.factory if isinstance(code, NamedCode) else part
    needs_capacity = hasattr(maker, "recall") or (
        code.takes_arguments and "capacity" in signature(maker).parameters
    )
    seed_global_generators(0)
    made = code.make(_CAPACITY) if needs_capacity else code.make()
    capacity = {"capacity": _CAPACITY} if code.takes_arguments else {}
    settings = parse_agent(**_role_of(made, code.name, capacity))
    agent = Agent.from_settings(settings, Surroundings(cameras=CAMERAS_BY_ARMS[1]))
    with closing(agent):
        size = max((view.image_size or IMAGE_SIZE for view in agent.views), default=96)
        first, other = (_demonstration(task, size) for task in _TASKS)
        before, between, again = (_play(agent, episode) for episode in (first, other, first))
        is_batched = agent.acting and hasattr(made, "act_batch")
        together = _play_together(made, [first, other]) if is_batched else []
    for step, (one, two) in enumerate(zip(before, again, strict=True)):
        if not np.array_equal(one, two):
            raise InputError(
                f"{code.name} gave {one!r:.60} at step {step * _STRIDE} of an episode, and "
                f"{two!r:.60} when the episode was played again. Either some state survives its "
                "`reset`, or it has a random generator of its own that `reset` does not seed."
            )
    for step, (chunks, *alone) in enumerate(zip(together, before, between, strict=False)):
        for one, two in zip(chunks, alone, strict=True):
            if one.shape != two.shape or not np.allclose(one, two, rtol=0, atol=_ROUNDING):
                raise InputError(
                    f"{code.name} gave {two!r:.60} at step {step * _STRIDE} of an episode alone, "
                    f"and {one!r:.60} in a batch. Keep all that an episode remembers in its dict "
                    "among act_batch's states, and draw random numbers from that dict's seed."
                )
    if settings.memory and set(before) == {_Reader.NOTHING}:
        raise InputError(
            f"{code.name} never recalled a frame from before the window. Note that `nominated` is "
            "still 0 when a frame is added, so keep the frame and look again in `recall`."
        )
    said = before if hasattr(made, "plan") else []
    for text in {text for text in said if not ScriptedSkills.understands(text)}:
        warnings.warn(f"The executor `skills` cannot read the subtask {text!r}.", stacklevel=2)


def _role_of(part: Any, name: str, capacity: dict[str, int]) -> dict[str, Any]:
    if hasattr(part, "recall") or hasattr(part, "add"):
        return {"planner": _Reader(), "memory": {"strategy": part, "window": 4, **capacity}}
    if hasattr(part, "plan"):
        return {"planner": part}
    if any(hasattr(part, method) for method in ("act", "act_batch", "infer_actions")):
        return {"policy": part}
    raise InputError(
        f"{name} is no policy, planner or memory. It has none of the methods act, plan and recall."
    )


class _Reader:
    """Stands in for a planner: its features are a thumbnail, and its reply lists the frames."""

    NOTHING = "the frames []"
    image_size = 96

    def encode(self, images: dict[str, Image]) -> np.ndarray:
        return np.concatenate([one[::12, ::12].ravel() for one in images.values()]) / np.float32(32)

    def plan(self, observation: Observation) -> str:
        frames: list[Frame] = observation[FRAMES_KEY]
        frames[-1].nominated += frames[-1].number % 6 == 0
        return f"the frames {[frame.number for frame in frames if not frame.in_window]}"


def _demonstration(task: str, size: int) -> list[Observation]:
    """What the cameras see of the oracle at work, twice a second."""
    view, observations = View(image_size=size, subtasks=True), []
    with (
        TaskEnv(task, cameras=False) as env,
        closing(SimulationDriver(simulated_agent("oracle"))) as oracle,
    ):
        env.reset(seed=_SEED)
        oracle.reset(env)
        for step in range(_STEPS):
            if step % _STRIDE == 0:
                observations.append(oracle.senses.observe(view))
            env.step(oracle.act())
    return observations


def _play_together(policy: Any, episodes: Sequence[Sequence[Observation]]) -> list[list[Any]]:
    """At each step, every episode's chunk."""
    seed_global_generators(0)
    members, view = [BatchMember(policy) for _ in episodes], View.of(policy)
    for member in members:
        member.reset()
    steps = (
        [GivenObservation(one).observe(view) for one in step]
        for step in zip(*episodes, strict=True)
    )
    return [[as_chunk(row, 7) for row in act_together(members, seen)] for seen in steps]


def _play(agent: Agent, episode: Sequence[Observation]) -> list[Any]:
    seed_global_generators(0)
    agent.reset()
    answers: list[Any] = []
    for observation in episode:
        if agent.acting:
            answers.append(agent.acting.whole_chunk(GivenObservation(observation, 7), None))
        else:
            answers.append([agent.plan(observation) for _ in range(_STRIDE)][-1])
    return answers
