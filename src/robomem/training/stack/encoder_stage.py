"""The first stage: each fold's forecaster learns from single frames of the other folds."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from robomem.core.conventions import Image
from robomem.data.store import Store
from robomem.jobs.folder import OutputFolder
from robomem.models.description import StackDescription
from robomem.models.encoders.frame_encoder import FrameEncoder
from robomem.models.encoders.sensors import Readings
from robomem.models.forecast import LATER, NOW, forecast_losses
from robomem.models.grammar import Grammar
from robomem.training.augmentation import augment
from robomem.training.fit import fit
from robomem.training.precision import fastest_precision
from robomem.training.recipes import Schedule
from robomem.training.soap import Soap
from robomem.training.stack.gist import GistLoss
from robomem.training.stack.images import FrameFile, Shot, has_many_looks
from robomem.training.stack.readings import frame_readings, some_frames
from robomem.training.stack.recipe import StackRecipe
from robomem.training.stack.sequences import Corpus, FrameSequence

_EPOCHS, _LEAST_STEPS, _MOST_STEPS = 3, 800, 30_000
_FRAMES_A_LOOK, _USES_A_FRAME, _MOST_FRAMES = 8, 3, 250_000  # of stores with many looks
_WAITING = 3.0  # how much more a frame counts while the robot waits, and so the world acts
_MOST_REPEATS, _UNREPEATED = 3, 3.0  # in a sample: how often a picture counts, and a wait's gain
_FOREGROUND, _CHANGED_LEVELS = 60.0, 40  # the weight of its loss, and what counts as a change
_MASKED = 0.25  # the share of a batch that teaches the foreground, which is soon learnt
_THINGS_TO_COME = 4.0  # the weight of those forecasts, which are the slowest to be learnt
AUGMENTED = 0.6  # the share of images


class Frames(NamedTuple):
    images: dict[str, Tensor]
    masks: dict[str, Tensor]  # of the first images: what differs from two others of their episode
    states: Tensor  # standardised
    readings: Readings
    prompts: Sequence[str]
    targets: Tensor


class EncoderObjective(nn.Module):
    def __init__(self, encoder: FrameEncoder, grammar: Grammar, recipe: StackRecipe) -> None:
        super().__init__()
        rows = torch.tensor(recipe.forecast_weights, dtype=torch.float32)[:, None]
        self.encoder, self._weights = encoder, rows.repeat(1, len(grammar.phrases))
        self._weights[LATER, list(grammar.things)] *= _THINGS_TO_COME
        self.gist_loss = GistLoss(len(grammar.phrases), recipe.architecture.gist, rows)

    def forward(self, batch: Sequence[Frames]) -> dict[str, Tensor]:
        """`batch` has frames for each fold."""
        device, outputs = self.encoder.state_mean.device, []
        foreground = torch.zeros((), device=device)
        for forecaster, frames in zip(self.encoder.folds, batch, strict=True):
            images = {camera: views.to(device) for camera, views in frames.images.items()}
            numbers = self.encoder.with_sensors(frames.states.to(device), frames.readings)
            with fastest_precision(device):
                outputs.append(forecaster(images, numbers + 0.1 * torch.randn_like(numbers)))
            for camera, found in getattr(forecaster.images, "foreground", {}).items():
                foreground += _foreground_loss(found, frames.masks[camera].to(device)) / len(batch)
        targets = torch.cat([frames.targets for frames in batch]).to(device)
        logits, gists = map(torch.cat, zip(*outputs, strict=True))
        losses = forecast_losses(logits, targets, self._weights.to(device))
        prompts = [prompt for frames in batch for prompt in frames.prompts]
        figures = {
            "present subtask": losses[NOW],
            "future subtasks": losses.sum() - losses[NOW],
            "given the instruction": self.gist_loss(logits, gists, prompts, targets),
            "foreground": foreground,
        }
        return {"loss": torch.stack([*figures.values()]).sum(), **figures}


def _foreground_loss(logits: Tensor, masks: Tensor) -> Tensor:
    """A patch is foreground if half of it has changed. Small images count for less."""
    shares = 2 * functional.adaptive_avg_pool2d(masks.float(), logits.shape[1:])
    loss = functional.binary_cross_entropy_with_logits(logits[: len(masks)], shares.clamp(max=1))
    return _FOREGROUND * min(1, logits[0].numel() / 256) * loss


def encoder_schedule(corpus: Corpus, recipe: StackRecipe) -> Schedule:
    folds = recipe.architecture.folds
    steps = _EPOCHS * corpus.frames * max(folds - 1, 1) / folds / recipe.encoder.batch_size
    return recipe.encoder.schedule(min(max(steps, _LEAST_STEPS), _MOST_STEPS))


def encoder_shots(corpus: Corpus, description: StackDescription, recipe: StackRecipe) -> list[Shot]:
    """The frames to learn from: all of a recording, or a sample of a store under many looks."""
    schedule, random = encoder_schedule(corpus, recipe), np.random.default_rng(recipe.seed)
    used = schedule.steps * schedule.batch_size * recipe.architecture.folds
    looks = min(used / _USES_A_FRAME, _MOST_FRAMES) / _FRAMES_A_LOOK / len(corpus.sequences)
    shots = []
    for sequence in corpus.sequences:
        cameras = description.cameras_of(sequence.states.shape[1])
        if not has_many_looks(sequence.source.dataset):
            shots.append(Shot.whole(sequence, cameras))
            continue
        odds = _odds_in_sample(sequence)
        count = min(_FRAMES_A_LOOK, int(np.count_nonzero(odds)))
        for look in random.integers(1, 2**31, max(1, round(looks))).tolist():
            rows = random.choice(len(sequence), count, replace=False, p=odds / odds.sum())
            shots.append(Shot(sequence, np.sort(rows), cameras, look))
    return shots


def train_encoder(
    encoder: FrameEncoder,
    corpus: Corpus,
    file: FrameFile,
    recipe: StackRecipe,
    folder: OutputFolder,
) -> None:
    encoder.learn_scales([sequence.states for sequence in corpus.sequences])
    sensed = partial(frame_readings, names=encoder.sensors, frame_hz=encoder.frame_hz)
    encoder.sensor_encoders.calibrate(sensed(some_frames(corpus.sequences)))
    schedule, shots, count = encoder_schedule(corpus, recipe), file.shots, len(encoder.folds)
    places = [(shot, row) for shot in shots for row in shot.rows.tolist()]
    states = torch.cat([encoder.standardise(s.states[rows], len(rows)) for s, rows, *_ in shots])
    folds = np.array([shot.sequence.fold for shot, _ in places])
    odds = np.concatenate([_odds_in_file(shot) for shot in shots])
    taught = [odds * ((folds != fold) | (count == 1)) for fold in range(count)]

    def frames(chosen: NDArray[np.int64], random: np.random.Generator) -> Frames:
        drawn, images, masks = [places[place] for place in chosen], {}, {}
        masked = math.ceil(_MASKED * len(chosen))
        others = [file.others_of(chosen[:masked], random) for _ in range(2)]
        for camera, pixels in file.pixels.items():
            rows = np.flatnonzero([camera in shot.cameras for shot, _ in drawn])
            own, few = pixels[chosen[rows]], rows[rows < masked]
            first, second = (_changed(own[: len(few)], pixels[other[few]]) for other in others)
            views, changed = torch.from_numpy(own), torch.from_numpy(first & second)
            for some, its_masks in ((views[: len(few)], changed), (views[len(few) :], None)):
                if len(some):
                    augment(some, AUGMENTED, its_masks)
            images[camera] = _spread(views, rows, len(drawn))
            masks[camera] = _spread(changed, few, masked)
        targets = [shot.sequence.targets[shot.sequence.stages[row]] for shot, row in drawn]
        readings = sensed((shot.sequence, row) for shot, row in drawn)
        prompts = [shot.sequence.prompts[row] for shot, row in drawn]
        known = states[chosen], readings, prompts, torch.from_numpy(np.stack(targets))
        return Frames(images, masks, *known)

    def batches(random: np.random.Generator, steps: int) -> Iterator[Sequence[Frames]]:
        shape = steps, schedule.batch_size
        drawn = [random.choice(len(own), shape, p=own / own.sum()) for own in taught]
        return ([frames(own, random) for own in chosen] for chosen in zip(*drawn, strict=True))

    torch.manual_seed(recipe.seed)  # whatever the memory has drawn
    objective = EncoderObjective(encoder, corpus.grammar, recipe)
    fit("encoder", objective, batches, schedule, folder, recipe.seed, optimizer=Soap)
    encoder.cpu()


def _changed(images: Image, others: Image) -> NDArray[np.bool_]:
    differs = np.maximum(images, others) - np.minimum(images, others) > _CHANGED_LEVELS
    return differs[..., 0] | differs[..., 1] | differs[..., 2]


def _spread(some: Tensor, rows: NDArray[np.int64], count: int) -> Tensor:
    """`count` rows, of which those that `rows` does not name are zeros."""
    if len(rows) == count:
        return some
    return some.new_zeros(count, *some.shape[1:]).index_copy_(0, torch.from_numpy(rows), some)


def _odds(sequence: FrameSequence) -> NDArray[np.float64]:
    return sequence.weights * np.where(sequence.is_waiting, _WAITING, 1)


def _odds_in_sample(sequence: FrameSequence) -> NDArray[np.float64]:
    """Most of a wait is one picture. It gives way to the frames in which something happens."""
    store, episode = sequence.source
    assert isinstance(store, Store)
    shares = (_MOST_REPEATS / np.array(store.repeats(episode, sequence.steps.tolist()))).clip(max=1)
    return _odds(sequence) * shares * np.where(sequence.is_waiting, _UNREPEATED, 1)


def _odds_in_file(shot: Shot) -> NDArray[np.float64]:
    """A sample was drawn by the odds, so its frames count alike."""
    return np.ones(len(shot.rows)) if shot.look else _odds(shot.sequence)
