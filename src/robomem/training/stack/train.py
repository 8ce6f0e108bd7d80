"""From demonstrations to a checkpoint: the encoder, and then the reader with its memory."""

import hashlib
import shutil
from contextlib import ExitStack
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from robomem.agent.process_state import process_state_kept, seed_global_generators
from robomem.agent.views import View
from robomem.core.errors import InputError
from robomem.core.files import write_json
from robomem.jobs.folder import OutputFolder, claim_folder
from robomem.jobs.sources import Sources
from robomem.models.checkpoint import DESCRIPTION_FILE, WEIGHTS_FILE
from robomem.models.description import StackDescription
from robomem.models.encoders.frame_encoder import FrameEncoder
from robomem.models.encoders.sensors import SensorEncoders
from robomem.models.planner import read_part, read_weights, save_weights
from robomem.models.readers.network import ReaderNetwork
from robomem.training.data import FOLDER_KIND, LOSSES_FILE
from robomem.training.fit import find_accelerator
from robomem.training.stack.encoder_stage import encoder_shots, train_encoder
from robomem.training.stack.features import frame_features
from robomem.training.stack.images import FrameFile, Shot
from robomem.training.stack.inputs import Training, describe
from robomem.training.stack.memory_stage import probe_memory, train_memory
from robomem.training.stack.reader_stage import train_reader
from robomem.training.stack.readings import readings_digest
from robomem.training.stack.replay import Replayer
from robomem.training.stack.sequences import FrameSequence

_ENCODER_REVISION = 4  # raise it when the same settings would train another encoder
# Those of a run's settings that its encoder depends on, beside the recipe.
_ENCODER_FROM = (
    *("cameras", "labels_sha256", "images_sha256"),
    *("base_sha256", "sensors", "readings_crc32"),
)


def train_stack(training: Training, out: Path, resume_anyway: bool = False) -> OutputFolder:
    """Train into `out`, or resume there. Every part is tried before any time is spent."""
    if find_accelerator().num_processes > 1:
        raise InputError("This planner trains in one process. Launch it without accelerate.")
    corpus, recipe, description = training.corpus, training.recipe, describe(training)
    settings, roots = _settings(training, description), [one.root for one in training.datasets]
    with ExitStack() as stack:
        folder = stack.enter_context(claim_folder(out, FOLDER_KIND, settings, LOSSES_FILE))
        sources = Sources.resume(folder, training.identity, resume_anyway)
        stack.enter_context(process_state_kept())

        with sources.watch_here(ignored=roots):
            seed_global_generators(recipe.seed)
            factories = {name: code.factory for name, code in training.sensor_encoders.items()}
            sensor_size = SensorEncoders(description.sensors, factories).width
            description = description.model_copy(update={"sensor_size": sensor_size})
            encoder = FrameEncoder(
                description, training.encoder.factory if training.encoder else None, factories
            )
            _new_reader(training, description)
            memory = training.memory.build(lambda: description.feature_size, None, corpus.grammar)
            images = _memory_images(memory, description, training, out)
            if images:
                stack.callback(images.delete)
            # Until there is an encoder, made-up features show whether the memory runs.
            made_up = {one: _made_up_features(one, description) for one in corpus.sequences[:64]}
            replayer = Replayer(memory, description, made_up, images)
            probed = probe_memory(replayer)

        place = out if training.has_own_encoder else training.cache
        frames = _make_encoder(encoder, description, training, settings, folder, place)
        if recipe.planner.steps != 0 or replayer.is_trained:
            encoded = frame_features(
                encoder, description, corpus.sequences, frames, place, training.workers
            )
            replayer = replace(replayer, features=dict(zip(corpus.sequences, encoded, strict=True)))
            probed = probe_memory(replayer)
        if frames:
            frames.delete()
        for scratch in out.glob("frames-*"):  # of a run that was stopped
            shutil.rmtree(scratch)

        description, replayer = probed, replace(replayer, description=probed)
        reader = _new_reader(training, description)
        _start_from(None if recipe.new_reader else training.base, reader=reader, memory=memory)
        if replayer.is_trained and description.recalls != "tokens":
            train_memory(replayer, recipe, folder)
        if recipe.planner.steps != 0:
            train_reader(reader, replayer, corpus, recipe, folder)
        save_weights(out / WEIGHTS_FILE, encoder=encoder, reader=reader, memory=memory)
        write_json(out / DESCRIPTION_FILE, description.model_dump(mode="json"))
    return folder


def _new_reader(training: Training, description: StackDescription) -> ReaderNetwork:
    torch.manual_seed(training.recipe.seed)
    return ReaderNetwork(description, training.reader.factory if training.reader else None)


def _memory_images(
    memory: Any, description: StackDescription, training: Training, out: Path
) -> FrameFile | None:
    """The images that a memory's frames carry, as they will in a run, or None if it wants none."""
    if hasattr(memory, "use_true_state"):
        raise InputError(f"{type(memory).__name__} reads the true state, which training lacks.")
    sequences = training.corpus.sequences
    sensors = set(sequences[0].sensors).intersection(*(one.sensors for one in sequences))
    for dataset in training.datasets:
        view = View.of(memory, dataset.cameras, sorted(sensors))
    if view.cameras == ():
        return None
    shots = [
        Shot.whole(one, view.cameras or description.cameras_of(one.states.shape[1]))
        for one in sequences
    ]
    size = view.image_size or description.image_size
    sides = dict.fromkeys(view.cameras or description.camera_sizes, size)
    file = FrameFile(shots, size, sides, out / "memory-frames", training.workers)
    file.delete()  # what a killed run left may be of another size
    return file


def _made_up_features(sequence: FrameSequence, description: StackDescription) -> Any:
    features = np.random.default_rng(0).random((len(sequence), description.feature_size))
    return (features / 4).astype(np.float32)


def _settings(training: Training, description: StackDescription) -> dict[str, Any]:
    """A run resumes only if these are the same."""
    corpus, sources = training.corpus, [sequence.source for sequence in training.corpus.sequences]
    base = training.base and hashlib.sha256((training.base / WEIGHTS_FILE).read_bytes()).hexdigest()
    return {
        "recipe": training.recipe.model_dump(mode="json", exclude={"validation_episodes"}),
        "cameras": [*description.camera_sizes],
        "dataset": [str(dataset.root.resolve()) for dataset in training.datasets],
        "episodes": len(sources),
        "labels_sha256": corpus.digest,
        "keyframes_sha256": _hash(
            [np.flatnonzero(s.is_keyframe).tolist() for s in corpus.sequences]
        ),
        "images_sha256": _hash([dataset.fingerprint(episode) for dataset, episode in sources]),
        "encoder": description.encoder,
        "reader": description.reader,
        "base_sha256": base,
        **description.model_dump(mode="json", include={"sensors", "sensor_encoders"}),
        "readings_crc32": readings_digest(corpus.sequences, description.sensors),
    }


def _make_encoder(
    encoder: FrameEncoder,
    description: StackDescription,
    training: Training,
    settings: dict[str, Any],
    folder: OutputFolder,
    cache: Path,
) -> FrameFile | None:
    """Train the encoder, unless `cache` has one made in the same way. Return the frames it saw."""
    recipe, corpus, frames = training.recipe, training.corpus, None
    parts = [version("robomem"), _ENCODER_REVISION, recipe.seed, recipe.encoder]
    parts += [recipe.forecast_weights]
    parts += [recipe.architecture.model_dump(exclude={"width"}), *map(settings.get, _ENCODER_FROM)]
    key = _hash(parts)[:24]
    file = cache / f"encoder-{key}.safetensors"
    _start_from(training.base, encoder=encoder)
    if file.exists() and (folder.has_records or not training.has_own_encoder):
        encoder.load_state_dict(read_weights(file, "encoder"))
    elif recipe.encoder.steps != 0:
        shots, size = encoder_shots(corpus, description, recipe), recipe.architecture.image_size
        scratch = folder.path / f"frames-{key}"
        frames = FrameFile(shots, size, description.camera_sizes, scratch, training.workers)
        train_encoder(encoder, corpus, frames, recipe, folder)
        save_weights(file, encoder=encoder)
    encoder.eval()
    return frames


def _start_from(base: Path | None, **parts: Any) -> None:
    """Take those of a checkpoint's weights that have the same name and shape."""
    for name, part in parts.items():
        if base and isinstance(part, nn.Module):
            shapes = {key: tensor.shape for key, tensor in part.state_dict().items()}
            saved = read_part(base, name)
            fitting = {key: saved[key] for key in saved if saved[key].shape == shapes.get(key)}
            part.load_state_dict(fitting, strict=False)


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
