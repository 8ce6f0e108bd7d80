"""From demonstrations to a checkpoint: draw frames, pretrain the encoder, fit the planner."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.formats import open_dataset
from robomem.data.frame_cache import FrameCache
from robomem.data.keyframes import DEFAULT_PHYSICAL_RULE, KeyframeRule, SubtaskRule
from robomem.jobs.folder import OutputFolder, claim_folder
from robomem.models.checkpoint import WEIGHTS_FILE, PlannerDescription
from robomem.models.compact_planner import CompactPlanner
from robomem.models.text_encoder import split_words
from robomem.training.encoder_pretraining import EncoderObjective, FrameBatches
from robomem.training.examples import ExampleBatches
from robomem.training.fit import fit
from robomem.training.frames import draw_frames, encode_frames
from robomem.training.labelled_episode import LabelledEpisode, label_episode
from robomem.training.planner_objective import PlannerObjective
from robomem.training.recipes import Recipe

FOLDER_KIND = "training"
LOSSES_FILE = "losses.jsonl"


@dataclass(frozen=True)
class TrainingData:
    source: Path
    cache: Path
    tasks: Sequence[str] = ()
    episodes: int | None = None  # of each task
    rules: Path | None = None  # for the subtask rule
    workers: int = 1  # that draw frames


def train_planner(recipe: Recipe, data: TrainingData, base: Path | None, out: Path) -> OutputFolder:
    """Begin or resume training. When this returns, `out` is a checkpoint folder."""
    if recipe.encoder is None and base is None:
        raise InputError(
            f"The recipe {recipe.name!r} fine-tunes a base planner. Train one with --recipe base, "
            "and give its folder as --base."
        )
    if recipe.encoder is not None and base is not None:
        raise InputError(f"The recipe {recipe.name!r} starts from nothing. Leave out --base.")
    if data.cache.resolve().is_relative_to(out.resolve()):
        raise InputError(f"Put --cache outside {out}, which holds only this run's files.")
    pretrained = CompactPlanner.load(base) if base else None
    architecture = pretrained.description.architecture if pretrained else recipe.architecture
    recipe = recipe.model_copy(update={"architecture": architecture})

    with closing(open_dataset(data.source, architecture.image_size)) as dataset:
        stride, rule = recipe.memory.stride(dataset.fps), _keyframe_rule(recipe, data.rules)
        episodes = [
            label_episode(index, dataset.episode(index), dataset.fps, stride, rule)
            for index in dataset.select(data.tasks, data.episodes)
        ]
        if rule and not any(episode.is_keyframe.any() for episode in episodes):
            raise InputError(f"No keyframe is found in {data.source}. Give --rules for its labels.")
        torch.manual_seed(recipe.seed)
        if pretrained:
            planner = _adopt(pretrained, recipe, dataset, episodes)
        else:
            planner = _new_planner(recipe, dataset, episodes)
        try:
            data.cache.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {data.cache} as --cache: {error.strerror}.") from error
        settings = _settings(recipe, data, base, episodes)
        with claim_folder(out, FOLDER_KIND, settings, LOSSES_FILE) as folder:
            cache = FrameCache(dataset, data.cache, stride)
            _run(planner, recipe, episodes, cache, folder, data.workers)
    return folder


def _run(
    planner: CompactPlanner,
    recipe: Recipe,
    episodes: Sequence[LabelledEpisode],
    cache: FrameCache,
    folder: OutputFolder,
    workers: int,
) -> None:
    indices = [episode.index for episode in episodes]
    draw_frames(cache, indices, planner.cameras, workers)
    if recipe.encoder:
        frames = FrameBatches(episodes, cache, planner.cameras, recipe.encoder.batch_size)
        objective = EncoderObjective(planner, frames)
        fit("encoder", objective, frames, recipe.encoder, folder, recipe.seed)
        planner.encoder.half().float()  # as it will be saved, so that the features stay the same
    features = encode_frames(cache, indices, planner)
    examples = ExampleBatches(episodes, features, planner.description.subtasks, recipe)
    fit("planner", PlannerObjective(planner, recipe), examples, recipe.planner, folder, recipe.seed)
    planner.save(folder.path)


def _keyframe_rule(recipe: Recipe, rules: Path | None) -> KeyframeRule | None:
    if recipe.keyframe_rule == "subtask":
        return SubtaskRule.read(rules)
    if rules:
        raise InputError(f"--rules is for the subtask rule, which {recipe.name!r} does not use.")
    return DEFAULT_PHYSICAL_RULE if recipe.keyframe_rule else None


def _new_planner(
    recipe: Recipe, dataset: Dataset, episodes: Sequence[LabelledEpisode]
) -> CompactPlanner:
    instructions = {episode.instruction for episode in episodes}
    subtasks = {subtask for episode in episodes for subtask in episode.subtasks}
    words = {word for text in instructions | subtasks for word in split_words(text)}
    description = PlannerDescription(
        recipe=recipe.name,
        memory=recipe.memory,
        architecture=recipe.architecture,
        cameras=dataset.cameras,
        words=tuple(sorted(words)),
        subtasks=tuple(sorted(subtasks)),
    )
    planner = CompactPlanner(description)
    planner.network.instruction.weigh_words(instructions)
    return planner


def _adopt(
    planner: CompactPlanner, recipe: Recipe, dataset: Dataset, episodes: Sequence[LabelledEpisode]
) -> CompactPlanner:
    for camera in planner.cameras:
        dataset.camera(camera)
    subtasks = {subtask for episode in episodes for subtask in episode.subtasks}
    if new := sorted(subtasks - set(planner.description.subtasks)):
        raise InputError(
            f"The base planner cannot say {len(new)} of these subtasks, such as {new[0]!r}. "
            "Train the base on data that has them all."
        )
    changes = {"recipe": recipe.name, "memory": recipe.memory}
    planner.description = planner.description.model_copy(update=changes)
    return planner


def _settings(
    recipe: Recipe, data: TrainingData, base: Path | None, episodes: Sequence[LabelledEpisode]
) -> dict[str, Any]:
    """All that decides the weights, so that a run resumes only on the same data and base."""
    labels = hashlib.sha256()
    for one in episodes:
        labels.update(repr((one.instruction, one.subtasks)).encode())
        labels.update(one.is_keyframe.tobytes() + one.truth.tobytes())
    return {
        "recipe": recipe.model_dump(mode="json"),
        "dataset": str(data.source.resolve()),
        "tasks": list(dict.fromkeys(episode.task for episode in episodes)),
        "episodes": len(episodes),
        "labels_sha256": labels.hexdigest(),
        "base_sha256": base and hashlib.sha256((base / WEIGHTS_FILE).read_bytes()).hexdigest(),
    }
