"""From demonstrations to a checkpoint: draw frames, pretrain the encoder, fit the planner."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import torch

from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.formats import open_dataset
from robomem.data.frame_cache import FrameCache
from robomem.jobs.folder import OutputFolder, claim_folder
from robomem.models.checkpoint import WEIGHTS_FILE, PlannerDescription
from robomem.models.compact.planner import CompactPlanner
from robomem.models.text_encoder import split_words, telling_phrases
from robomem.training.data import FOLDER_KIND, LOSSES_FILE, TrainingData
from robomem.training.fit import find_accelerator, fit
from robomem.training.frames import draw_frames, encode_frames
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.planner.encoder_pretraining import EncoderObjective, FrameBatches
from robomem.training.planner.examples import ExampleBatches
from robomem.training.planner.objective import PlannerObjective
from robomem.training.recipes import CompactRecipe


def train_compact(
    recipe: CompactRecipe, data: TrainingData, base: Path | None, out: Path
) -> OutputFolder:
    """Begin or resume training. When this returns, `out` is a checkpoint folder."""
    if recipe.encoder is None and base is None:
        raise InputError(
            f"The recipe {recipe.name!r} fine-tunes a base planner. Train one with --recipe base, "
            "and give its folder as --base."
        )
    if recipe.encoder is not None and base is not None:
        raise InputError(f"The recipe {recipe.name!r} starts from nothing. Leave out --base.")
    if find_accelerator().num_processes > 1:
        raise InputError("A compact planner trains in one process.")
    pretrained = CompactPlanner.load(base) if base else None
    architecture = pretrained.description.architecture if pretrained else recipe.architecture
    recipe = recipe.model_copy(update={"architecture": architecture})

    with closing(open_dataset(data.source, architecture.image_size)) as dataset:
        episodes = data.labelled(dataset, recipe)
        cache = data.frame_cache(dataset, recipe.memory.stride(dataset.fps), out)
        torch.manual_seed(recipe.seed)
        if pretrained:
            planner = _adopt(pretrained, recipe, dataset, episodes)
        else:
            planner = _new_planner(recipe, dataset, episodes)
        digest = base and hashlib.sha256((base / WEIGHTS_FILE).read_bytes()).hexdigest()
        settings = data.settings(recipe, episodes) | {"base_sha256": digest}
        with claim_folder(out, FOLDER_KIND, settings, LOSSES_FILE) as folder:
            _run(planner, recipe, episodes, cache, folder, data)
    return folder


def _run(
    planner: CompactPlanner,
    recipe: CompactRecipe,
    episodes: Sequence[LabelledEpisode],
    cache: FrameCache,
    folder: OutputFolder,
    data: TrainingData,
) -> None:
    indices = [episode.index for episode in episodes]
    draw_frames(cache, indices, planner.cameras, data.workers)
    if recipe.encoder:
        frames = FrameBatches(episodes, cache, planner.cameras, recipe.encoder.batch_size)
        objective = EncoderObjective(planner, frames)
        fit("encoder", objective, frames, recipe.encoder, folder, recipe.seed)
        planner.encoder.half().float()  # as it will be saved, so that the features stay the same
    features = encode_frames(cache, indices, planner)
    by_index = dict(zip(indices, features, strict=True))
    feed = data.memory_feed(cache, planner.cameras, lambda index, at: by_index[index][at].copy())
    examples = ExampleBatches(episodes, features, planner.description.subtasks, recipe, feed)
    fit("planner", PlannerObjective(planner, recipe), examples, recipe.planner, folder, recipe.seed)
    planner.save(folder.path)


def _new_planner(
    recipe: CompactRecipe, dataset: Dataset, episodes: Sequence[LabelledEpisode]
) -> CompactPlanner:
    instructions = {prompt for episode in episodes for prompt in episode.prompts}
    subtasks = {subtask for episode in episodes for subtask in episode.subtasks}
    words = {word for text in instructions | subtasks for word in split_words(text)}
    words.update(telling_phrases(instructions, recipe.architecture.phrase_length))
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
    planner: CompactPlanner,
    recipe: CompactRecipe,
    dataset: Dataset,
    episodes: Sequence[LabelledEpisode],
) -> CompactPlanner:
    for camera in planner.cameras:
        dataset.camera(camera)
    subtasks = {subtask for episode in episodes for subtask in episode.subtasks}
    if new := sorted(subtasks - set(planner.description.subtasks)):
        raise InputError(
            f"The base planner cannot say {len(new)} of these subtasks, such as {new[0]!r}. "
            "Train the base on data that has them all."
        )
    changes = {"recipe": recipe.name, "memory": recipe.memory, "training": None}
    planner.description = planner.description.model_copy(update=changes)
    return planner
