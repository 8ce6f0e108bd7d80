"""The features of all frames, which are kept in a file for each episode."""

import hashlib
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import repeat
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from robomem.core.conventions import Image
from robomem.core.files import atomic_path
from robomem.jobs.progress import track
from robomem.models.description import StackDescription
from robomem.models.encoders.frame_encoder import FrameEncoder, scaled
from robomem.training.augmentation import augment
from robomem.training.frames import fill_cache
from robomem.training.stack.encoder_stage import AUGMENTED
from robomem.training.stack.images import FrameFile, has_many_looks
from robomem.training.stack.readings import frame_readings, readings_digest
from robomem.training.stack.sequences import FrameSequence

_FRAMES_AT_ONCE = 512


def frame_features(
    encoder: FrameEncoder,
    description: StackDescription,
    sequences: Sequence[FrameSequence],
    frames: FrameFile | None,
    cache: Path,
    workers: int,
) -> list[NDArray[np.float16]]:
    """Each sequence's features, from the forecaster of its fold. Only new ones are computed.

    `frames` may hold images that were read for the encoder's training.
    """
    digest = hashlib.sha256(repr((description.camera_sizes, description.grammar)).encode())
    for tensor in encoder.state_dict().values():
        digest.update(tensor.contiguous().numpy().tobytes())
    folder = cache / f"frame-features-{digest.hexdigest()[:24]}"
    folder.mkdir(exist_ok=True)
    files = {sequence: folder / _file_name(sequence, encoder) for sequence in sequences}
    held = [one for one in files if frames and frames.holds(one.source)]
    for sequence in track(held, "features", len(held)) if held else ():
        assert frames
        _save(files[sequence], _encoded(encoder, sequence, 0, frames.read(sequence.source), False))
    if missing := [(sequence, file) for sequence, file in files.items() if not file.exists()]:
        setup = partial(_encoding, encoder, description, missing)
        fill_cache("features", setup, range(len(missing)), len(files), workers)
    return [np.load(file) for file in files.values()]


def _file_name(sequence: FrameSequence, encoder: FrameEncoder) -> str:
    dataset, episode = sequence.source
    readings = readings_digest([sequence], encoder.sensors)
    digest = hashlib.sha256(f"{dataset.fingerprint(episode)} {sequence.fold} {readings}".encode())
    digest.update(sequence.steps.tobytes() + sequence.states.tobytes())
    return f"{digest.hexdigest()[:24]}.npy"


@contextmanager
def _encoding(
    encoder: FrameEncoder, description: StackDescription, jobs: Sequence[tuple[FrameSequence, Path]]
) -> Iterator[Callable[[int], None]]:
    def encode(number: int) -> None:
        sequence, file = jobs[number]
        (dataset, episode), features, sides = sequence.source, [], description.camera_sizes
        cameras = description.cameras_of(sequence.states.shape[1])
        sized = dataset.resized(description.architecture.image_size)
        torch.manual_seed(zlib.crc32(sequence.states.tobytes()))
        for start in range(0, len(sequence), _FRAMES_AT_ONCE):
            steps = sequence.steps[start : start + _FRAMES_AT_ONCE].tolist()
            views = sized.views(episode, cameras, steps)
            images = {camera: scaled(views[camera], sides[camera]) for camera in cameras}
            features.append(_encoded(encoder, sequence, start, images, has_many_looks(dataset)))
        _save(file, np.concatenate(features))

    yield encode
    for dataset in {sequence.source.dataset for sequence, _ in jobs}:
        dataset.close()


def _encoded(
    encoder: FrameEncoder,
    sequence: FrameSequence,
    start: int,
    images: Mapping[str, Image],
    is_augmented: bool,
) -> NDArray[np.float32]:
    """The features of the frames from `start` on. Those of a wait that repeat are encoded once.

    With augmented images, the reader meets the mistakes that the encoder will make in other rooms.
    """
    rows = start + np.arange(len(next(iter(images.values()))))
    is_new = np.full(len(rows), bool(encoder.sensors))
    for numbers in map(np.asarray, (sequence.states[rows], *images.values())):
        is_new |= np.append(True, (numbers[1:] != numbers[:-1]).any(tuple(range(1, numbers.ndim))))
    new, rows = {camera: views[is_new] for camera, views in images.items()}, rows[is_new]
    for views in new.values() if is_augmented else ():
        augment(torch.from_numpy(views), AUGMENTED / 2)
    readings = frame_readings(zip(repeat(sequence), rows), encoder.sensors, encoder.frame_hz)
    features = encoder(new, sequence.states[rows], fold=sequence.fold, sensors=readings)
    return features[is_new.cumsum() - 1]


def _save(file: Path, features: NDArray[np.float32]) -> None:
    with atomic_path(file) as scratch, scratch.open("wb") as stream:
        np.save(stream, features.astype(np.float16))
