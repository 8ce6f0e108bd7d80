"""The parts that anyone can write: a policy, a planner and a memory. None has a base class."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robomem.core.conventions import Image, Observation

Vocabulary: TypeAlias = Collection[str] | Callable[[str], bool]


@dataclass(eq=False)
class Frame:
    """What the cameras showed at one time, as a memory is given it.

    Attributes:
        number: Its place in the episode's frames, from 0.
        seconds: The time since the episode began.
        images: By camera, `uint8` of shape (height, width, 3).
        encoding: Whatever the planner's `encode` made of the images, or None.
        nominated: How many times the planner has nominated it as a keyframe. It is 0 when the frame
            is added, and can rise for as long as `in_window` is true.
        in_window: Whether it is still among the recent frames, which are always shown.
    """

    number: int
    seconds: float
    images: Mapping[str, Image] = field(default_factory=dict, repr=False)
    encoding: Any = field(default=None, repr=False)
    nominated: int = 0
    in_window: bool = True

    @property
    def features(self) -> NDArray[np.floating] | None:
        """The planner's encoding as a vector of shape (features,), or None if it is no array."""
        return np.ravel(as_numpy(self.encoding)) if hasattr(self.encoding, "shape") else None


class Memory(Protocol):
    """Chooses which earlier frames a planner is shown, beside the recent window.

    robomem makes one by calling its class with the `capacity`: the most frames that it may recall,
    or None for no limit. The optional attributes `cameras` and `image_size` say which images its
    frames carry. By default those are the planner's, and with `cameras = ()` none are kept.
    """

    def reset(self) -> None:
        """Forget everything. Called before each episode."""

    def add(self, frame: Frame) -> None:
        """Take the newest frame. Called twice a second."""

    def recall(self, prompt: str) -> Sequence[Frame]:
        """Return at most `capacity` of the frames that were added, in any order.

        Args:
            prompt: The instruction.
        """


class Planner(Protocol):
    """Says which subtask to carry out now.

    Optional members:

    - `reset()` is called before each episode, and `close()` after the last.
    - `observe(observation)` is called twice a second, before any `plan` of that step.
    - `cameras`, `image_size` and the other attributes of a `Policy` choose what it sees.
    - `vocabulary` lists all that it can say, or is a function that tells whether it can say a
      subtask, so that robomem can warn of what a task needs besides.
    - `encode(images)` maps images by camera to the `encoding` of a memory's frames.
    """

    def plan(self, observation: Observation) -> str | None:
        """Return the subtask, or None if it has no readable reply. Called once a second.

        Args:
            observation: A policy's observation, and under `subtasks` all that the scene's names
                allow it to say. If it is given a memory, `frames` holds the recalled frames and
                then the window, oldest first. It nominates one by adding 1 to its `nominated`.
        """


class Policy(Protocol):
    """Gives actions. As an executor under a planner, its `prompt` is the subtask.

    Optional members:

    - `reset()` is called before each episode, and `close()` after the last.
    - `act_batch(observations, states)`, beside `act` or in its place, answers a list of
      observations with an action or a chunk for each. `states` has a dict for each one's episode,
      which holds its `seed` and whatever you put there. `evaluate(batch=16)` then plays 16 episodes
      against one copy of the policy.
    - `cameras` is a tuple of names (by default, all) and `image_size` their side in pixels (256).
    - `state_rotation = "canonical"` writes the rotation vector as RoboMemArena's evaluator does.
    - `subtask` is text that says what it is doing, for timelines and videos.
    - `reads_subtasks = True` adds a planner's `subtasks` to its observation.
    - `understands(subtask)` is false of text that it cannot act on, which is then a bad reply.
    - `is_steady` is true while it would repeat its last action in a scene at rest. The simulator
      then skips its calls during a wait.
    - `reads_state = False` lets a driver leave the state out, and `resizes_images = True` lets it
      pass a camera's images at their own size.
    """

    def act(self, observation: Observation) -> ArrayLike:
        """Return one action, shape (7,), or a chunk, shape (H, 7). Two arms have 14 numbers.

        It is called again when the chunk is used up. A tensor will do, of any float type and on
        any device, and so will a chunk with a batch axis of one.

        Args:
            observation: `observation/image` and `observation/wrist_image`, `uint8` of shape
                (size, size, 3); `observation/state`, `float32` of shape (8,), in metres and
                radians; and the text `prompt`.
        """


def as_numpy(values: Any) -> NDArray[Any]:
    """An array of a framework's tensor, which may be on a GPU, in bfloat16 or with a gradient."""
    if hasattr(values, "detach"):
        values = values.detach().cpu().double()
    return np.asarray(values)
