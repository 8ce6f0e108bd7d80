"""The planner `recurrent`: a gated state, and no frames."""

from typing import Any

import numpy as np
import torch

from robomem.core.conventions import PROMPT_KEY, SUBTASKS_KEY, Observation
from robomem.core.observations import images_in
from robomem.migrations.planners.calls import Call, Reading
from robomem.migrations.planners.description import PlannerDescription
from robomem.migrations.planners.network import PlannerNetwork
from robomem.migrations.planners.planner import CompactPlanner

_FRAMES_TO_SETTLE, _FRAMES_A_STILL_STEP = 3, 8


def takes_a_step(still_frames: int) -> bool:
    """While nothing changes the state is seldom touched, so that a wait does not wear it away."""
    return still_frames <= _FRAMES_TO_SETTLE or still_frames % _FRAMES_A_STILL_STEP == 0


class RecurrentPlanner:
    """A `Planner` that reads each frame once. It keeps the last one, to see what has changed."""

    resizes_images, reads_state = True, False

    def __init__(self, model: CompactPlanner) -> None:
        assert isinstance(model.network, PlannerNetwork)
        assert isinstance(model.description, PlannerDescription)
        self._model, self._network = model, model.network
        self.cameras, self.image_size = model.cameras, model.image_size
        self.vocabulary = model.description.lexicon.can_say

    def reset(self) -> None:
        self._reading: Reading | None = None
        self._last: Any = None  # the images, the prompt and the features
        self._still_frames = self._frames_since_step = 0

    def observe(self, observation: Observation) -> None:
        images, prompt = images_in(observation), observation[PROMPT_KEY]
        last_images, last_prompt, before = self._last or (None, None, None)
        is_same = last_images and all(np.array_equal(images[n], last_images[n]) for n in images)
        self._still_frames = self._still_frames + 1 if is_same and prompt == last_prompt else 0
        self._frames_since_step += 1
        if not takes_a_step(self._still_frames):
            return
        now: Any = before if is_same else self._model.encode(images).vector
        gap = self._frames_since_step / self._model.description.memory.frame_hz
        frames, ages = ([now], [0.0]) if before is None else ([before, now], [gap, 0.0])
        offered = tuple(observation.get(SUBTASKS_KEY, ()))
        call = Call(
            [prompt] * len(frames), np.stack(frames), np.array(ages, np.float32), offered=offered
        )
        with torch.inference_mode():
            self._reading = self._network([call], self._reading and self._reading.state)
        self._last, self._frames_since_step = (images, prompt, now), 0

    def plan(self, observation: Observation) -> str:
        assert self._reading
        with torch.inference_mode():
            return self._network.reply(self._reading, tuple(observation.get(SUBTASKS_KEY, ())))
