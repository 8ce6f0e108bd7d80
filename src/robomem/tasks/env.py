"""A task as a Gymnasium environment."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from robomem.core.conventions import CONTROL_HZ, PROMPT_KEY, STATE_KEY, Image, Observation
from robomem.core.errors import InputError, RobomemError, unknown_choice
from robomem.core.observations import observation_key
from robomem.core.sensors import AUDIO, checked_sensors, reading_of, sensor_key
from robomem.core.subtask import Subtask
from robomem.sim.cameras import check_image_size
from robomem.sim.sensors import READERS
from robomem.sim.simulation import PHYSICS_VERSION
from robomem.sim.sound.microphone import Microphone
from robomem.sim.sound.soundtrack import Soundtrack
from robomem.tasks.catalog import select_tasks
from robomem.tasks.conditions import Conditions
from robomem.tasks.decisions import PlanStep
from robomem.tasks.definition import Task
from robomem.tasks.ending import about_episode, ending_of
from robomem.tasks.episode_sampler import EpisodeSampler, Stream
from robomem.tasks.gym.arguments import checked_options, chosen_cameras, is_whole
from robomem.tasks.gym.history import SavedState
from robomem.tasks.gym.spaces import observation_space
from robomem.tasks.gym.window import VIEW_SIZE, Window
from robomem.tasks.house.rollout import HouseRollout
from robomem.tasks.planning.vocabulary import subtasks_of
from robomem.tasks.rollout.demonstrator import Demonstrator
from robomem.tasks.rollout.hearing import microphone_of
from robomem.tasks.rollout.rollout import Rollout
from robomem.tasks.scene import simulation_of
from robomem.tasks.scoring.scorer import Options, Scorer
from robomem.tasks.variants import Variant

RENDER_MODES = ["human", "rgb_array"]


@dataclass(frozen=True)
class Episode:
    """What the seed drew. A policy is given the prompt alone."""

    seed: int
    variant: int
    prompts: tuple[str, ...]  # in turn; most tasks have one
    hidden: Mapping[str, str]
    plan: tuple[Subtask, ...]
    stages: list[str]
    decisions: tuple[int, ...]  # positions in the plan

    @property
    def instruction(self) -> str:
        return self.prompts[0]


class TaskEnv(gymnasium.Env[Observation, Any]):
    """A task as a Gymnasium environment, stepped 20 times a second of simulated time.

    An episode depends on the task, its dials, split and seed alone. The reward is 1 on success, and
    `info` is empty until the last step: anything more would tell a policy how far it has come.

    An observation has `prompt`, a uint8 RGB image of shape (image_size, image_size, 3) for each
    camera, and `observation/state`: for each arm, the hand's position in metres, its rotation
    vector in radians and two finger joints in metres, as float32 of shape (8 * arms,).

    An action has shape (7 * arms,), the left arm first, and is clipped to [-1, 1]. A 1 moves the
    hand 12.8 mm along x, y or z, turns it 0.1 radians about one of them, or closes the gripper.

    In a house the state and the action each end with three more numbers: the base's velocity ahead,
    to the left and anticlockwise. An action of 1 is 1 m/s, or 1.5 radians a second.

    Args:
        task: A built-in task's id, the path of a task file, or a `Task`.
        image_size: The side of each image, in pixels.
        cameras: The names of the cameras to draw, such as ("scene",). True draws all, False none.
        max_steps: The step at which an episode is truncated, in place of the task's own.
        render_mode: "rgb_array" lets `render` return the scene camera's image. "human" shows every
            camera in a window at each reset and step, no faster than real time.
        dials: Settings of the task's dials, such as {"delay": 600}.
        split: The looks and wording: a split's name, a look's YAML file, or `Conditions`.
        detail: "full", the default, or "fast" without meshes, shadows and smooth edges.
        sensors: Other sensors to read at each step, all float32. "audio" adds `observation/audio`,
            the step's 800 samples at 16 kHz. "force" has shape (1, 6 * arms): the force in N and
            the torque in N m on each hand. "touch" has shape (2 * arms, 8, 4): the force in N on
            each taxel of each finger. By default, those that the task names.
        physics: 1 replays the actions that robomem 0.1 stored exactly. The default is the newest.

    Attributes:
        robot: The robot's specification, which names the numbers of its state and action.
        subtasks: All that the scene's names allow a planner to say, whatever is hidden.
        is_running: Whether an episode has begun, and has not ended.
        skips_images: While it is true, `step` repeats the last images, until the episode's end.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": CONTROL_HZ}  # noqa: RUF012
    episode: Episode
    variant: Variant
    scorer: Scorer
    demonstrator: Demonstrator

    def __init__(
        self,
        task: Task | str | Path,
        image_size: int = 256,
        cameras: bool | Sequence[str] = True,
        max_steps: int | None = None,
        render_mode: str | None = None,
        dials: Mapping[str, int] | None = None,
        split: str | Path | Conditions = "standard",
        detail: str | None = None,
        sensors: Sequence[str] | None = None,
        physics: int = PHYSICS_VERSION,
    ) -> None:
        check_image_size(image_size)
        if render_mode not in (None, *RENDER_MODES):
            raise unknown_choice("render mode", render_mode, RENDER_MODES)
        if max_steps is not None and not is_whole(max_steps, least=1):
            raise InputError(f"max_steps must be a whole number, at least 1, not {max_steps!r}.")
        task = task if isinstance(task, Task) else select_tasks(names=[str(task)])[0]
        self.task = task.with_dials(dials)
        self.conditions = Conditions.parse(split, detail)
        self.robot = task.robot
        self._image_size, self._cameras = image_size, chosen_cameras(cameras, self.robot)
        sensors = task.sensors if sensors is None else sensors
        self.sensors = checked_sensors(sensors, self.robot.sensors, "The environment")
        self.max_steps = max_steps or self.task.max_steps
        self.render_mode = render_mode
        self._window: Window | None = None
        self.steps, self.skips_images = 0, False
        self._setting = f"{self.task.model_dump_json()}{self.conditions.model_dump_json()}{physics}"
        self._history: SavedState | None = None
        self.sampler = EpisodeSampler(self.conditions.worded(self.task))
        self.decisions, _ = self.sampler.sample(0, 0)
        has_acts = any(variant.acts for variant in self.decisions.variants)
        self.sim = simulation_of(self.task, self.conditions.detail, has_acts, physics)
        self.action_size = self.robot.action_size
        places = {name: site.place for name, site in self.sim.sites.items()}
        self.subtasks = subtasks_of(self.task, places, self.sampler.most_repeats())
        self.is_running = False

        prompts = [text for variant in self.decisions.variants for text in variant.prompts[-1]]
        self.action_space = spaces.Box(-1, 1, (self.action_size,), np.float32)
        self.observation_space = observation_space(
            self.robot, self._cameras, self.sensors, image_size, prompts
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start the episode of a seed.

        The audit plays twins with `options`. "cast" and "hidden" are seeds that draw what is in
        plain sight and what is not, and "variant" picks from `decisions.variants` by number. So
        for a task with a stream, another "cast" gives the same events under another instruction.
        """
        options = dict(checked_options(options or {}))
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**31)) if seed is None else seed
        self._begin(SavedState(self._setting, seed, options))
        self._show()
        return self._observe_all(), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self.advance(action)
        self._show()
        outcome = self.scorer.outcome
        truncated = outcome is None and not self.is_running
        info: dict[str, Any] = {}
        if not self.is_running:
            info = {
                "is_success": outcome == "success",
                "outcome": outcome or "timeout",
                "reason": self.scorer.reason,
                "stages_done": self.scorer.stages_done,
                "stages_total": len(self.episode.stages),
                **self.scorer.metrics,
            }
        if self.skips_images and self.is_running:
            keys = map(observation_key, self._cameras)
            images = {key: self._last_drawn[key].copy() for key in keys}
            observation = images | self.observe(self._image_size, ()) | self.readings(self.sensors)
        else:
            observation = self._observe_all()
        return observation, float(outcome == "success"), outcome is not None, truncated, info

    def advance(self, action: Any) -> None:
        """Take a step and observe nothing. See `is_running` afterwards."""
        if not self.is_running:
            raise RobomemError("No episode is running. Call reset() first.")
        self._play.advance(action)
        self.sim.cameras.step = self.steps = self.steps + 1
        self.is_running = self.scorer.outcome is None and self.steps < self.max_steps
        if len(self.scorer.mistakes) > self._mistakes_planned and self.is_running:
            self._play.follow(*self._plan(self._play.history, self.scorer.mistakes))
            self.is_running = self.scorer.outcome is None

    def hold(
        self, action: Any, most_steps: float, before_step: Callable[[], None] | None = None
    ) -> int:
        """Repeat the last step's `action` while the scene stays at rest and nothing falls due.

        It does what that many calls of `step` would, without observations. Returns the number of
        steps taken, which is 0 unless the last step was such a one. See `is_running` afterwards.
        """
        first = self.steps
        while self.is_running and self._play.is_quiet and self.steps - first < most_steps:
            if before_step:
                before_step()
            self.advance(action)
        return self.steps - first

    def observe(self, image_size: int, cameras: Sequence[str]) -> Observation:
        """All that a policy may see, with only these cameras drawn."""
        observation: Observation = {STATE_KEY: self._play.state(), PROMPT_KEY: self.prompt}
        if cameras:
            self.sim.cameras.show(self.sim.snapshot())
        for camera in cameras:
            observation[observation_key(camera)] = self.sim.cameras.colour(camera, image_size)
        return observation

    def sensor_rows(self, names: Iterable[str]) -> dict[str, NDArray[np.floating]]:
        """This step's flat row of numbers from each of these sensors, as a dataset keeps it."""
        return {
            name: self._microphone().samples() if name == AUDIO else READERS[name](self.sim)
            for name in names
        }

    @property
    def soundtrack(self) -> Soundtrack:
        """The episode's sound so far. None is made unless it is asked for before the first step."""
        return self._microphone().soundtrack

    def _microphone(self) -> Microphone:
        if self.demonstrator.microphone is None:
            if self.steps:
                raise RobomemError(
                    "Sound is made only if it is read from an episode's start. Give the "
                    "environment sensors=('audio',)."
                )
            self.demonstrator.microphone = microphone_of(self.task, self.sim, self.episode.seed)
        return self.demonstrator.microphone

    def readings(self, names: Iterable[str]) -> Observation:
        """These sensors' entries of an observation that covers this step alone."""
        return {
            sensor_key(name): self._microphone().samples()
            if name == AUDIO
            else reading_of(name, READERS[name](self.sim)[None])
            for name in names
        }

    @property
    def prompt(self) -> str:
        return self.episode.prompts[self.scorer.request]

    def next_subtask(self) -> Subtask:
        return self.scorer.next_subtask()

    def about(self) -> dict[str, Any]:
        return about_episode(self)

    def ending(self) -> dict[str, Any]:
        return ending_of(self)

    def save_state(self) -> SavedState:
        """The present state of the episode, for `restore_state` here or in a like environment."""
        if self._history is None:
            raise RobomemError("No episode has begun. Call reset() first.")
        return self._history.copy()

    def restore_state(self, state: SavedState) -> Observation:
        """Go back to a saved state, exactly, and return its observation.

        It replays the episode without drawing, which takes as long as its physics did.
        Changes made directly to `sim` are not part of a state.
        """
        if state.setting != self._setting:
            raise InputError(
                "That state was saved with another task, other dials or another split."
            )
        next_seeds = copy.deepcopy(self.np_random), self.np_random_seed
        self.reset(seed=state.seed, options=dict(state.options))
        self._np_random, self._np_random_seed = next_seeds
        for action in state.actions(self.action_size):
            self.advance(action)
        self._show()
        return self._observe_all()

    def __deepcopy__(self, memo: dict[int, Any]) -> "TaskEnv":
        settings = self._image_size, self._cameras, self.max_steps, self.render_mode
        twin = TaskEnv(
            self.task,
            *settings,
            split=self.conditions,
            sensors=self.sensors,
            physics=self.sim.physics_version,
        )
        twin.spec, twin.np_random = self.spec, copy.deepcopy(self.np_random)
        if self._history:
            twin.restore_state(self._history)
        return twin

    def render(self) -> Image | None:
        if self.render_mode == "rgb_array":
            return self.sim.render(self.robot.cameras[0], self._image_size)
        self._show()
        return None

    def close(self) -> None:
        if self._window:
            self._window.close()
        self._window = None
        self.sim.close()

    def _show(self) -> None:
        if self.render_mode != "human" or self._history is None:
            return
        self._window = self._window or Window(len(self.robot.cameras))
        if self._window.is_open:
            views = [self.sim.render(camera, VIEW_SIZE) for camera in self.robot.cameras]
            title = f"{self.task.title}, seed {self.episode.seed}, {self.steps // CONTROL_HZ} s"
            self._window.show(views, title, self.prompt)

    def _observe_all(self) -> Observation:
        self._last_drawn = self.observe(self._image_size, self._cameras)
        return self._last_drawn | (self.readings(self.sensors) if self.sensors else {})

    def _plan(self, history: SavedState, mistakes: Mapping[int, str]) -> tuple[Variant, Options]:
        """Sample the episode: at its start, and again after each mistake that is forgiven."""
        seed, options = history.seed, history.options
        decisions, number = self.sampler.sample(
            options.get("cast", seed), options.get("hidden", seed), mistakes
        )
        number, variants = options.get("variant", number), decisions.variants
        if number >= len(variants):
            raise InputError(f"The variants go from 0 to {len(variants) - 1}, not to {number}.")
        self.decisions, self.variant = decisions, variants[number]
        self._mistakes_planned = len(mistakes)
        wording = Stream.WORDING.of(self.task, seed).integers(len(self.variant.instructions))
        self.episode = Episode(
            seed=seed,
            variant=number,
            prompts=tuple(paraphrases[wording] for paraphrases in self.variant.prompts),
            hidden=self.variant.hidden,
            plan=self.variant.plan,
            stages=self.variant.stages,
            decisions=decisions.positions(number),
        )
        positions = self.episode.decisions
        return self.variant, {at: decisions.options(PlanStep(number, at)) for at in positions}

    def _begin(self, history: SavedState) -> None:
        seed, (variant, options) = history.seed, self._plan(history, {})
        streams = (stream.of(self.task, seed) for stream in (Stream.LAYOUT, Stream.DEMONSTRATOR))
        self.sim.cameras.look = self.conditions.look(self.task.id, seed)
        self.sim.cameras.step = 0
        kind = HouseRollout if self.task.house else Rollout
        self._play = kind(self.sim, variant, options, history, *streams)
        self.scorer, self.demonstrator = self._play.scorer, self._play.demonstrator
        self.steps, self.is_running, self._history = 0, True, history
