"""The parts that anyone can write: a policy, a planner and a memory. None has a base class."""

from collections.abc import Callable, Collection, Sequence
from typing import Protocol, TypeAlias

from numpy.typing import ArrayLike

from robomem.core.conventions import Observation
from robomem.core.frame import Frame

Vocabulary: TypeAlias = Collection[str] | Callable[[str], bool]


class Memory(Protocol):
    """Says what a planner or policy is shown of the past, beside the window of recent frames.

    robomem makes one by calling its class with those of these arguments that it names:

    - `capacity`: the most frames that it may recall, or None for no limit.
    - `features`: the length of each frame's `features`.
    - `budget`: the most bytes that it may hold between calls, or None for no limit.
    - `grammar`: the names and templates that a trained planner's features are about.

    The optional attributes `cameras` and `image_size` say which images its frames carry. By default
    those are the planner's, and with `cameras = ()` none are kept. `sensors = ("force",)` adds to
    the sensors that the planner asks for.

    A memory that is a `torch.nn.Module` is trained with the planner's reader, and its optional
    `loss()` is added to the reader's once an episode. If `loss` names `needed`, that has the
    seconds for which each frame turned out to be needed. When the memory is scored, it is in
    `eval()` mode and no gradients are kept.

    In training it is in `train()` mode, its features have noise, and the gradient reaches back to
    the first frame. Past 768 frames, activations are computed again from a `copy.deepcopy` of the
    memory. An optional `unroll(features)` makes training several times as fast. It maps (episodes,
    frames, features), with padding last, to what `recall` would give after each frame: (episodes,
    frames, n, width). Training checks that the two agree.
    """

    def reset(self) -> None:
        """Forget everything. Called before each episode."""

    def add(self, frame: Frame) -> None:
        """Take the newest frame. Called twice a second."""

    def recall(self, prompt: str) -> Sequence[Frame] | ArrayLike | str:
        """Return frames, tokens or text.

        Args:
            prompt: The instruction.

        Returns:
            At most `capacity` of the frames that were added, in any order; or n tokens, as an
            array or tensor of shape (n, width); or a `str`.
        """


class Planner(Protocol):
    """Says which subtask to carry out now.

    Optional members:

    - `reset()` is called before each episode, and `close()` after the last.
    - `observe(observation)` is called twice a second, before any `plan` of that step.
    - `cameras`, `image_size` and the other attributes of a `Policy` choose what it sees.
    - `vocabulary` lists all that it can say, or is a function that tells whether it can say a
      subtask, so that robomem can warn of what a task needs besides.
    - `encode(images)` maps images by camera to the `encoding` of a memory's frames. It is given
      `state` and `prompt` too if it names them. `feature_size` may state the encoding's length.
    """

    def plan(self, observation: Observation) -> str | None:
        """Return the subtask, or None if it has no readable reply. Called once a second.

        Args:
            observation: A policy's observation, and under `subtasks` all that the scene's names
                allow it to say. If it is given a memory, `frames` holds the recalled frames and
                then the window, oldest first. It nominates one by adding 1 to its `nominated`.
                A memory's tokens or text are under `memory`.
        """


class Policy(Protocol):
    """Gives actions. As an executor under a planner, its `prompt` is the subtask.

    Optional members:

    - `reset()` is called before each episode, and `close()` after the last.
    - `observe(observation)` is called at every step, before any `act` of that step.
    - `encode(images)` makes the `encoding` of a memory's frames, as a `Planner`'s does.
    - `act_batch(observations, states)`, beside `act` or in its place, answers a list of
      observations with an action or a chunk for each. `states` has a dict for each one's episode,
      which holds its `seed` and whatever you put there. `evaluate(batch=16)` then plays 16 episodes
      against one copy of the policy.
    - `cameras` is a tuple of names (by default, all) and `image_size` their side in pixels (256).
    - `sensors = ("force",)` adds `observation/force`, with a row for each step since its last call.
    - `state_rotation = "canonical"` writes the rotation vector as RoboMemArena's evaluator does,
      which is an adapter's default in the simulator. Any other part's is `"continuous"`.
    - `subtask` is text that says what it is doing, for timelines and videos.
    - `reads_subtasks = True` adds a planner's `subtasks` to its observation.
    - `understands(subtask)` is false of text that it cannot act on, which is then a bad reply.
    - `skips_wait = True` says that it has not learnt the subtask `wait`. The robot is then held
      still, with its grippers as they are.
    - `replans_on_new_prompt = True` drops the rest of a chunk when its prompt or subtask changes.
    - `fps` is the rate that its actions are for. `robomem serve` tells its clients.
    - `is_steady` is true while it would repeat its last action in a scene at rest. The simulator
      then skips its calls during a wait.
    - `reads_state = False` lets a driver leave the state out, and `resizes_images = True` lets it
      pass a camera's images at their own size.

    With `act_batch`, text under a state's `subtask` goes to the timeline. A policy that has only
    `act_batch` may not have `reset`, and one that has `observe` or reads the true state cannot be
    batched. Give a batch's planner and memory as names or classes, since each episode needs its
    own. If a call fails, the batch's episodes start again one at a time, so that only the one at
    fault is an error.

    Any part may have `use_true_state(truth)`. It is then handed the simulator as `truth.env`, and
    its score names it as privileged. What `truth` holds may change between releases.
    """

    def act(self, observation: Observation) -> ArrayLike:
        """Return one action, shape (7,), or a chunk, shape (H, 7). Two arms have 14 numbers.

        It is called again when the chunk is used up. A tensor will do, of any float type and on
        any device, and so will a chunk with a batch axis of one.

        Args:
            observation: `observation/image` and `observation/wrist_image`, `uint8` of shape
                (size, size, 3); `observation/state`, `float32` of shape (8,), in metres and
                radians; and the text `prompt`. If it is given a memory, `frames` and `memory` are
                as for a `Planner`.
        """
