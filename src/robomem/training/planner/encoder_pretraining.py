"""Training the frame encoder to find and describe things, and to tell what the robot is doing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.models.compact.description import AMOUNTS, FLAGS, PROPERTIES, PlannerDescription
from robomem.models.compact.encoder import FrameEncoder, Views
from robomem.models.compact.lexicon import Parsed
from robomem.training.depiction import without_ordinal
from robomem.training.planner.augmentation import Relighting, Warp, repainted
from robomem.training.planner.encoder_frames import DrawnFrames
from robomem.training.planner.loading import load_batches
from robomem.training.recipes import CompactRecipe

_ABSENT_NAMES = 5  # that are looked for beside the fullest scene's own
_LEAST_SPREAD = 0.03  # keeps a number that hardly varies from being scaled up into a target
_NO_TARGET = -1
_POINT_SPREAD = 0.55  # in cells
_LABEL_WEIGHT = 8.0  # without facts, only the whole label tells the encoder what to look at
_MARKS = AMOUNTS.index("marks")
_WEIGHTS = dict(finding=1, seen=4, flags=6, amounts=2, marks=10, robot=2, subtask=0.3)


class FrameBatch(NamedTuple):
    views: dict[str, Views]
    points: dict[str, Tensor]  # by camera, (rows, names, 2)
    names: Tensor  # (frames, names)
    properties: Tensor  # (frames, names, properties)
    is_described: Tensor  # (frames, names): false of a second look-alike, and where none is known
    is_sought: Tensor  # (frames, names): the frame comes with true facts
    robot: Tensor  # (frames, numbers), NaN where its robot has no such number
    motions: Tensor
    motion_weights: Tensor


class FrameBatches:
    def __init__(
        self,
        drawn: Sequence[DrawnFrames],
        description: PlannerDescription,
        recipe: CompactRecipe,
        size: int,
        workers: int,
    ) -> None:
        self._drawn, self._size, self._workers = drawn, size, workers
        self._augmented, self._lexicon = recipe.augmented_share, description.lexicon
        self._numbers = {name: number for number, name in enumerate(self._lexicon.names)}
        labels = {label for one in drawn if not one.has_facts for label in one.episode.subtasks}
        self.motions = sorted(set(map(without_ordinal, {*self._lexicon.templates, *labels})))
        states = defaultdict(list)
        for one in drawn:
            states[one.episode.truth.shape[1]].append(one.episode.truth)
        # Robots with states of different sizes get columns of their own.
        self._scales, self.robot_size = {}, 2
        for width, rows in sorted(states.items()):
            spread = np.maximum(np.vstack(rows).std(0), _LEAST_SPREAD)
            self._scales[width] = self.robot_size, np.vstack(rows).mean(0), spread
            self.robot_size += width

    def __call__(self, random: np.random.Generator, count: int) -> Iterable[FrameBatch]:
        episodes = random.integers(len(self._drawn), size=(count, self._size))
        return load_batches(self._batch, episodes.tolist(), random, self._workers)

    def _batch(self, episodes: list[int], random: np.random.Generator) -> FrameBatch:
        drawn = [self._drawn[at] for at in episodes]
        records = [one.random_record(random) for one in drawn]
        known = len(self._numbers)
        count = max(len(one["names"]) for one in records) + _ABSENT_NAMES if known else 0
        names = random.integers(max(known, 1), size=(len(drawn), count))
        properties = np.zeros((*names.shape, len(PROPERTIES)), np.float32)
        is_described, is_sought = np.zeros((2, *names.shape), bool)
        by_camera = defaultdict(list)
        for row, (one, record) in enumerate(zip(drawn, records, strict=True)):
            own = [self._numbers[name] for name in record["names"].tolist()]
            names[row, : len(own)], properties[row, : len(own)] = own, record["properties"]
            if own:
                is_described[row, np.unique(names[row], return_index=True)[1]] = True
                is_sought[row] = is_described[row]
                is_sought[row, : len(own)] = True
            for camera, (image, points) in zip(
                one.cameras, self._views(record, count, random), strict=True
            ):
                by_camera[camera].append((row, image, points))
        columns = {
            camera: [torch.from_numpy(np.array(part)) for part in zip(*rows, strict=True)]
            for camera, rows in by_camera.items()
        }
        pairs = list(zip(drawn, records, strict=True))
        return FrameBatch(
            {camera: Views(rows, images) for camera, (rows, images, _) in columns.items()},
            {camera: points for camera, (_, _, points) in columns.items()},
            torch.from_numpy(names),
            torch.from_numpy(properties),
            torch.from_numpy(is_described),
            torch.from_numpy(is_sought),
            torch.from_numpy(np.array([self._robot(*pair) for pair in pairs])),
            torch.tensor([self._motion(*pair) for pair in pairs]),
            torch.tensor([1.0 if one.has_facts else _LABEL_WEIGHT for one in drawn]),
        )

    def _views(
        self, record: np.void, count: int, random: np.random.Generator
    ) -> Iterable[tuple[np.ndarray, np.ndarray]]:
        is_augmented = random.random() < self._augmented
        repaints, relights, warps = is_augmented & (random.random(3) < (0.55, 0.8, 0.6))
        relighting = Relighting(random) if relights else None
        for camera, image in enumerate(record["images"]):
            points = np.full((count, 2), np.nan, np.float32)
            points[: len(record["names"])] = record["points"][:, camera]
            if repaints and len(record["names"]):
                image = repainted(image, record["regions"][camera], random)
            if warps:
                warp = Warp(random)
                image, points = warp(image), warp.moved(points)
            yield relighting(image) if relighting else image, points

    def _robot(self, drawn: DrawnFrames, record: np.void) -> np.ndarray:
        state = drawn.episode.truth[record["frame"]]
        first, mean, spread = self._scales[len(state)]
        target = np.full(self.robot_size, np.nan, np.float32)
        target[:2], target[first : first + len(state)] = 4 * record["rest"], (state - mean) / spread
        return target

    def _motion(self, drawn: DrawnFrames, record: np.void) -> int:
        episode, frame = drawn.episode, int(record["frame"])
        if not episode.is_evident[frame]:
            return _NO_TARGET
        label = episode.subtasks[frame]
        if drawn.has_facts:
            label = (self._lexicon.parse(label) or Parsed("")).template
        return self.motions.index(without_ordinal(label))


class EncoderObjective(nn.Module):
    def __init__(
        self, encoder: FrameEncoder, features: int, batches: FrameBatches, bf16: bool
    ) -> None:
        super().__init__()
        self.encoder, self._bf16 = encoder, bf16
        self.robot = nn.Linear(features, batches.robot_size)
        self.motion = nn.Sequential(
            nn.Linear(features, 128), nn.GELU(), nn.Linear(128, len(batches.motions))
        )

    def forward(self, batch: FrameBatch) -> dict[str, Tensor]:
        device = self.robot.weight.device
        views = {
            name: Views(*(part.to(device) for part in one)) for name, one in batch.views.items()
        }
        names, properties, is_described, is_sought, robot, motions, motion_weights = (
            part.to(device) for part in batch[2:]
        )
        with torch.autocast(device.type, torch.bfloat16, enabled=self._bf16):
            percept = self.encoder(views, names)
        finding = [
            mean_where(
                self._search_error(attention, batch.points[camera]), is_sought[views[camera].rows]
            )
            for camera, attention in percept.attention.items()
        ]
        (flags, amounts), (true_flags, true_amounts) = (
            one.tensor_split([len(FLAGS)], -1) for one in (percept.things, properties)
        )
        is_seen = is_described & (true_flags[..., 0] > 0)
        flag_errors = functional.binary_cross_entropy_with_logits(
            flags, true_flags, reduction="none"
        )
        amount_errors = functional.smooth_l1_loss(
            amounts, true_amounts, beta=0.05, reduction="none"
        )
        robot_errors = functional.smooth_l1_loss(
            self.robot(percept.scene), robot.nan_to_num(), beta=0.2, reduction="none"
        )
        motion_errors = functional.cross_entropy(
            self.motion(percept.scene), motions, ignore_index=_NO_TARGET, reduction="none"
        )
        figures = {
            "finding": torch.stack(finding).mean(),
            "seen": mean_where(flag_errors[..., 0], is_described),
            "flags": mean_where(flag_errors[..., 1:].sum(-1), is_seen),
            "amounts": mean_where(amount_errors.sum(-1), is_seen),
            # Few things have marks, and an absolute error is least for always saying none.
            "marks": mean_where((amounts - true_amounts)[..., _MARKS].square(), is_seen),
            "robot": mean_where(robot_errors, robot.isfinite()),
            "subtask": (motion_weights * motion_errors).mean(),
        }
        loss = torch.stack([_WEIGHTS[name] * value for name, value in figures.items()]).sum()
        return {"loss": loss, **figures}

    def _search_error(self, attention: Tensor, points: Tensor) -> Tensor:
        """The divergence of the attention from a blob round each point, or from "nowhere"."""
        cells, points = self.encoder.cells, points.to(attention.device)
        is_out = points[..., :1].isnan()
        squares = torch.cdist(points.nan_to_num(), cells[None]).square() * len(cells)
        blob = (-squares / (2 * _POINT_SPREAD**2)).clamp(min=-30).softmax(-1) * ~is_out
        target = torch.cat([blob, is_out.float()], -1)
        return functional.kl_div(attention, target, reduction="none").sum(-1)


def mean_where(values: Tensor, where: Tensor) -> Tensor:
    return torch.where(where, values, 0).sum() / where.sum().clamp(min=1)
