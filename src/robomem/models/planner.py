"""A trained encoder and reader as a `Planner`, and the checkpoint that holds them with a memory."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from robomem.core.conventions import FRAMES_KEY, PROMPT_KEY, Image, Observation
from robomem.core.errors import InputError
from robomem.core.files import atomic_path
from robomem.core.sensors import SENSES
from robomem.memory.working_memory import MEMORY_KEY
from robomem.migrations.planners.stored_encoder import StoredEncoder
from robomem.models.checkpoint import DESCRIPTION_FILE, read_description, weight_files
from robomem.models.description import RecallKind, StackDescription
from robomem.models.encoders.frame_encoder import FrameEncoder
from robomem.models.packing import names_in, tensor_in
from robomem.models.readers.network import ReaderNetwork
from robomem.models.readers.tokens import Call

Part = TypeVar("Part")
Factory = Callable[..., Any]
_PROMPTS_KEPT = 32


class TrainedPlanner:
    """It keeps nothing between calls, so any number of agents can share one."""

    resizes_images = True

    def __init__(
        self, description: StackDescription, encoder: FrameEncoder, reader: ReaderNetwork
    ) -> None:
        self.description, self.encoder, self.reader = description, encoder, reader
        # With several robots it takes all cameras, and the size of the state tells which to read.
        self.cameras = None if description.other_robots else description.cameras
        self.image_size = description.image_size
        self.vocabulary, self.feature_size = description.grammar.can_say, description.feature_size
        self.reads_state, self.sensors = description.state_width > 0, encoder.sensors
        self._read = lru_cache(_PROMPTS_KEPT)(lambda prompt: reader.instruction([prompt]))

    def encode(
        self,
        images: Mapping[str, Image],
        state: ArrayLike | None,
        sensors: Mapping[str, ArrayLike] | None = None,
    ) -> NDArray[np.float32]:
        """The features of one frame."""
        batch = {camera: image[None] for camera, image in images.items()}
        states = None if state is None else np.asarray(state)[None]
        readings = {name: [reading] for name, reading in (sensors or {}).items()}
        return self.encoder(batch, states, sensors=readings)[0]

    @torch.inference_mode()
    def plan(self, observation: Observation) -> str:
        frames = observation[FRAMES_KEY]
        window = [frame for frame in frames if frame.in_window]
        memory = as_recalled(observation.get(MEMORY_KEY))
        check_recalled(self.description, memory, len(frames) - len(window))
        call = Call(
            observation[PROMPT_KEY],
            np.array([frame.features for frame in frames], np.float32),
            np.array([frames[-1].seconds - frame.seconds for frame in frames]),
            len(window),
            memory,
        )
        reading = self.reader([call], self._read(call.prompt))
        if self.description.memory.takes_nominations:
            logits = self.reader.nominations(reading).tolist()
            for frame, logit in zip(window[:-1], logits, strict=True):
                frame.nominated += logit > 0
        return self.description.grammar.say(self.reader.speaker.say(reading))


def as_recalled(memory: Any) -> Tensor | str | None:
    """A memory's text as it is, or its tokens as a float32 tensor that keeps its gradient."""
    if memory is None or isinstance(memory, str):
        return memory
    return memory.float() if isinstance(memory, Tensor) else torch.tensor(memory).float()


def kind_of(memory: Tensor | str | None) -> RecallKind:
    return "frames" if memory is None else "text" if isinstance(memory, str) else "tokens"


def check_recalled(description: StackDescription, memory: Tensor | str | None, frames: int) -> None:
    """Raise unless the reader was trained on what a memory recalled. Nothing at all always fits."""
    if not frames and (memory is None or not len(memory)):
        return
    trained, given = description.recalls, kind_of(memory)
    if given != trained:
        raise InputError(
            f"The memory recalled {given}, but the planner learnt to read {trained}, from the "
            f"memory {description.memory.strategy}. Train one with this memory: "
            "robomem train planner DATASET --memory ..."
        )
    if isinstance(memory, Tensor) and memory.shape[1] != description.token_width:
        raise InputError(
            f"The memory recalled tokens of width {memory.shape[1]}, but the planner learnt to "
            f"read those of width {description.token_width}."
        )


def load_planner(folder: Path, reader: Factory | None = None, **own: Factory) -> TrainedPlanner:
    """Load a checkpoint. The keywords are the user's classes that it was trained with, by role."""
    description = read_stack_description(folder)
    _require_named(description.reader, reader, "reader", folder)
    with torch.random.fork_rng([]):  # loading leaves the caller's random numbers alone
        network = _with_weights(ReaderNetwork(description, reader), folder, "reader")
    return TrainedPlanner(description, load_frame_encoder(folder, **own), network)


def load_frame_encoder(folder: Path, encoder: Factory | None = None, **own: Factory) -> Any:
    """The `FrameEncoder` of a checkpoint, or what stands for one in formats 1 and 2."""
    if encoder is None and not own and read_description(folder).kind == "compact":
        return StoredEncoder(folder)
    description = read_stack_description(folder)
    _require_named(description.encoder, encoder, "encoder", folder)
    factories = {role.removesuffix("_encoder"): factory for role, factory in own.items()}
    for sensor in SENSES:
        trained = description.sensor_encoders.get(sensor)
        _require_named(trained, factories.get(sensor), f"{sensor}_encoder", folder)
    with torch.random.fork_rng([]):
        return _with_weights(FrameEncoder(description, encoder, factories), folder, "encoder")


def load_memory(memory: Part, folder: Path) -> Part:
    """Give a memory the weights that the checkpoint has for it, if it has any."""
    if not read_part(folder, "memory"):
        return memory
    if not isinstance(memory, nn.Module):
        raise InputError(
            f"{folder} was trained with the memory {read_description(folder).memory.strategy}, "
            f"and {type(memory).__name__} cannot take its weights."
        )
    return _with_weights(memory, folder, "memory")


def read_stack_description(folder: Path) -> StackDescription:
    if not isinstance(description := read_description(folder), StackDescription):
        raise InputError(
            f"{folder} has no encoder, memory and reader of format 3. Give the --out folder of "
            "`robomem train planner DATASET`."
        )
    return description


def save_weights(path: Path, **parts: object) -> None:
    """Write the tensors of those parts that are modules, each under its name."""
    tensors = {
        f"{name}.{key}": tensor.detach().cpu().clone(memory_format=torch.contiguous_format)
        for name, part in parts.items()
        if isinstance(part, nn.Module)
        for key, tensor in part.state_dict().items()
    }
    with atomic_path(path) as scratch:
        save_file(tensors, scratch)


def read_weights(path: Path, part: str) -> dict[str, Tensor]:
    try:
        with safe_open(path, "pt") as file:
            names = [name for name in names_in(file) if name.startswith(f"{part}.")]
            return {name.removeprefix(f"{part}."): tensor_in(file, name) for name in names}
    except SafetensorError as error:
        raise InputError(f"{path} is truncated or damaged: {error}") from error


def read_part(folder: Path, part: str) -> dict[str, Tensor]:
    """The tensors that a checkpoint has for its encoder, its reader or its memory."""
    return {k: v for file in weight_files(folder) for k, v in read_weights(file, part).items()}


def _with_weights(module: Any, folder: Path, part: str) -> Any:
    try:
        module.load_state_dict(read_part(folder, part))
    except RuntimeError as error:
        raise InputError(
            f"The weights in {folder} do not fit this {part}. Name the one that "
            f"{DESCRIPTION_FILE} gives, as it was when the planner was trained. {error}"
        ) from error
    return module.eval()


def _require_named(trained: str | None, given: Factory | None, role: str, folder: Path) -> None:
    if trained and given is None:
        raise InputError(
            f"{folder} was trained with the {role} {trained}. A checkpoint never runs code by "
            f"""itself, so name it: --planner-kwargs '{{"{role}": "{trained}"}}'"""
        )
    if given is not None and not trained:
        raise InputError(f"{folder} was trained with the built-in {role}, so it takes no other.")
