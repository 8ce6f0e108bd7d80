"""The learned executor: a policy whose prompt is the subtask, and which has no memory."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from robomem.core.conventions import PROMPT_KEY, STATE_KEY, Observation
from robomem.core.errors import InputError
from robomem.core.files import write_json
from robomem.core.observations import entry_of, image_of
from robomem.migrations.planners.grounder import Grounder
from robomem.models.checkpoint import WEIGHTS_FILE
from robomem.models.flow.aligner import Aligner
from robomem.models.flow.checkpoint import (
    EXECUTOR_FILE,
    ExecutorDescription,
    executor_folder,
    read_executor,
)
from robomem.models.flow.network import ActionExpert, motion_text
from robomem.models.flow.pointer import Pointer
from robomem.models.flow.vision import VisionEncoder
from robomem.models.small_models import load_tensors, save_tensors, stack_views


class FlowExecutor(nn.Module):
    def __init__(self, description: ExecutorDescription) -> None:
        super().__init__()
        self.description = description
        self.cameras, self.image_size = description.cameras, description.architecture.image_size
        shape = description.architecture
        self.pointer = Pointer(description) if shape.pointer else None
        self._first_encoded = int(shape.pointer and len(self.cameras) > 1)
        encoded = len(self.cameras) - self._first_encoded
        guide = shape.pointer * (4 + 6 * len(description.hands))
        self.vision_encoder = VisionEncoder(shape, description.words, encoded, guide)
        grounding = description.grounding
        self.grounder = Grounder(grounding, self.cameras) if grounding else None
        seen = self.vision_encoder.size + (self.grounder.size if self.grounder else 0)
        self.expert = ActionExpert(description, seen)
        aligned = self.cameras if description.is_aligned else ()
        self.aligners = nn.ModuleList(Aligner(self.image_size) for _ in aligned)
        self.reset()

    @classmethod
    def load(cls, name: str | Path) -> Self:
        executor = cls(read_executor(name))
        load_tensors(executor, executor_folder(name) / WEIGHTS_FILE, EXECUTOR_FILE)
        return executor.eval()

    def with_words(self, words: Collection[str]) -> Self:
        """A copy that can learn these words too. It acts as before on texts that it could read."""
        known = self.description.words
        vocabulary = (*known, *sorted(set(words) - set(known)))
        wider = type(self)(self.description.model_copy(update={"words": vocabulary}))
        own = self.state_dict()
        for name, tensor in wider.state_dict().items():
            (tensor[: len(own[name])] if tensor.dim() else tensor).copy_(own[name])
        return wider

    def add_aligners(self) -> None:
        """Any that it has are kept."""
        self.description = self.description.model_copy(update={"is_aligned": True})
        self.aligners.extend(Aligner(self.image_size) for _ in self.cameras[len(self.aligners) :])

    def save(self, folder: Path) -> None:
        save_tensors(self, folder / WEIGHTS_FILE)
        write_json(folder / EXECUTOR_FILE, self.description.model_dump(mode="json"))

    def point(self, images: Tensor, subtasks: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Of uint8 (batch, cameras, height, width, 3): those that `see` takes, and the goals."""
        if not self.pointer:
            return images, images.new_empty(len(images), 0, dtype=torch.float32)
        return images[:, self._first_encoded :], self.pointer(images[:, 0], subtasks)

    def guides(self, pointed: Tensor, hands: Tensor) -> Tensor:
        """Each goal, and the way to it from each hand, both as it is and magnified when short."""
        if not self.pointer:
            return pointed
        ways = (pointed[:, None, :3] - hands).flatten(1)
        return torch.cat([pointed, ways, (3 * ways).tanh()], 1)

    def see(self, images: Tensor, subtasks: Sequence[str], guides: Tensor) -> Tensor:
        """What the expert reads of the images."""
        seen = self.vision_encoder(images, subtasks, guides)
        return torch.cat([seen, self.grounder(images, subtasks)], 1) if self.grounder else seen

    def reset(self) -> None:
        """The noise follows NumPy's global generator, which is seeded for each episode."""
        self._noise = np.random.default_rng(np.random.randint(2**31))

    def act(self, observation: Observation) -> NDArray[np.float32]:
        description, subtask = self.description, [motion_text(entry_of(observation, PROMPT_KEY))]
        state = np.asarray(entry_of(observation, STATE_KEY), np.float32)
        if state.shape != (len(description.state),):
            raise InputError(
                f"The executor was trained on a {STATE_KEY} of {len(description.state)} numbers, "
                f"and this has shape {state.shape}."
            )
        views = stack_views([image_of(observation, one) for one in self.cameras], self.image_size)
        shape = (description.architecture.horizon, len(description.actions))
        noise = self._noise.standard_normal(shape, np.float32)
        images, states, noises = (
            torch.from_numpy(one)[None]
            for one in (views, description.state.normalise(state), noise)
        )
        with torch.inference_mode():
            if self.aligners:
                pairs = zip(self.aligners, images[0], strict=True)
                images = torch.stack([align(image) for align, image in pairs])[None]
            images, pointed = self.point(images, subtask)
            guides = self.guides(pointed, torch.from_numpy(description.hands_in(state[None])))
            situation = self.expert.situation(self.see(images, subtask, guides), states, subtask)
            return description.actions.restore(self.expert.sample(situation, noises)[0].numpy())
