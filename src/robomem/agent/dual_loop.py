"""`robomem.DualLoop`: an `Agent`'s planner, for a loop that has its own low-level policy."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike

from robomem.agent.agent import Agent
from robomem.agent.parts.frame_reader import FrameReader
from robomem.agent.planner_session import PlannerCall
from robomem.core.conventions import CONTROL_HZ, PROMPT_KEY, Observation
from robomem.core.errors import RobomemError
from robomem.core.planning import FramePlanner
from robomem.memory.settings import MemorySettings


class DualLoop:
    """A slow planner with memory, over a fast control loop. Make one with `load`.

    Args:
        planner: As for `Agent`.
        memory: As for `Agent`.
        control_hz: How many times a second you call `step`.
        planner_hz: Calls of the planner a second.
        delay: Seconds before a reply takes effect.
        threaded: `step` never waits for the planner, whose real latency then delays replies too.
        executor: A function from an observation and a subtask to actions. With it, the loop is a
            RoboMemArena adapter.
    """

    def __init__(
        self,
        planner: FramePlanner[Any] | str | Path,
        memory: MemorySettings | Mapping[str, Any] | None,
        *,
        control_hz: float = CONTROL_HZ,
        planner_hz: float = 1.0,
        delay: float = 0.0,
        threaded: bool = False,
        executor: Callable[[Observation, str], ArrayLike] | None = None,
    ) -> None:
        source: Any = planner
        if isinstance(memory, MemorySettings) and not isinstance(planner, str | Path):
            # The reader keeps the text, and the agent the frames.
            source, memory = (
                FrameReader(planner, memory),
                memory.model_dump(exclude={"text"}, exclude_defaults=True),
            )
        self._agent = Agent(
            planner=source,
            memory=memory,
            planner_hz=planner_hz,
            planner_delay=delay,
            control_hz=control_hz,
            threaded=threaded,
        )
        assert self._agent.planning
        built = self._agent.planning.session.planner
        self.planner, self.stride = getattr(built, "model", built), self._agent.planning.stride
        self._executor, self._has_stepped = executor, False

    @classmethod
    def load(
        cls, planner: str | Path, memory: Mapping[str, Any] | None = None, **options: Any
    ) -> Self:
        """Load a planner.

        Args:
            planner: A shipped name, a checkpoint folder, a planner's YAML file or `hf:MODEL`.
            memory: Settings to use in place of the planner's own, such as `{"capacity": 4}`.
            options: The constructor's other arguments.
        """
        return cls(planner, memory, **options)

    def reset(self) -> None:
        """Forget the episode."""
        self._agent.reset()
        self._has_stepped = False

    def step(self, observation: Observation) -> str:
        """Read a step's `prompt` and images, and return the subtask, which is `wait` at first."""
        self._has_stepped = True
        return self._agent.plan(observation)

    @property
    def subtask(self) -> str:
        """What the last `step` returned."""
        return self._agent.subtask

    @property
    def last_call(self) -> PlannerCall | None:
        """The latest reply, with the steps shown and nominated."""
        return self._agent.last_call

    @property
    def wants_images(self) -> bool:
        """Whether the next `step` reads the cameras. If not, its observation may be empty."""
        return self._agent.wants_images

    def close(self) -> None:
        """End the planner's thread."""
        self._agent.close()

    def observe(self, obs: Observation, prompt: str, resize_size: int) -> None:
        """`step`, as a RoboMemArena adapter names it."""
        self.step({**obs, PROMPT_KEY: prompt})

    def infer_actions(self, obs: Observation, prompt: str, resize_size: int) -> ArrayLike:
        """The executor's actions for the present subtask, as a RoboMemArena adapter gives them."""
        if self._executor is None:
            raise RobomemError("infer_actions needs a loop that was made with executor=...")
        if not self._has_stepped:
            raise RobomemError("Call observe at every step, so that memory sees the episode.")
        return self._executor(obs, self.subtask)
