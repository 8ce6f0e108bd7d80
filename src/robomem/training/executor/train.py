"""From demonstrations to an executor: train it whole on pixels, then its expert on features."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import starmap
from pathlib import Path

import numpy as np
import torch

from robomem.core.errors import InputError
from robomem.core.provenance import with_base
from robomem.core.subtask import WAIT
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.formats import open_dataset
from robomem.data.hand_pose import robot_of
from robomem.data.standard.use import data_label
from robomem.data.store import Store
from robomem.jobs.folder import OutputFolder, claim_folder
from robomem.migrations.training import upgrade_executor_folder
from robomem.models.flow.checkpoint import ExecutorDescription, Quantiles, executor_digest
from robomem.models.flow.executor import FlowExecutor
from robomem.models.flow.network import motion_text
from robomem.models.text_encoder import split_words
from robomem.training.data import FOLDER_KIND, LOSSES_FILE
from robomem.training.executor.batches import FlowBatches
from robomem.training.executor.chunks import Rollout, check_episode, chunks_of
from robomem.training.executor.objective import AlignerObjective, FlowObjective, PointerObjective
from robomem.training.executor.recipes import ExecutorRecipe
from robomem.training.fit import Stream, adamw, find_accelerator, fit
from robomem.training.soap import Soap

_LONGEST_SIDE = 256  # of a matrix that SOAP rotates, unless the expert is wider


def train_executor(
    recipe: ExecutorRecipe,
    sources: Sequence[Path | Dataset],
    tasks: Sequence[str],
    episodes: int | None,
    base: str | None,
    workers: int,
    out: Path,
) -> OutputFolder:
    """Begin or resume training. When this returns, `out` is a checkpoint folder."""
    if find_accelerator().num_processes > 1:
        raise InputError("An executor trains in one process.")
    pretrained = FlowExecutor.load(base) if base else None
    recipe = recipe.settled(pretrained.description if pretrained else None)
    with ExitStack() as stack:
        chosen: dict[Dataset, list[int]] = {}
        for source, times in Counter(sources).items():
            dataset = open_dataset(source, recipe.architecture.image_size)
            chosen[stack.enter_context(closing(dataset))] = times * dataset.select(tasks, episodes)
            if isinstance(dataset, Store):
                dataset.warn_if_held_out()
        torch.manual_seed(recipe.seed)
        found = _describe(recipe, chosen)
        executor = pretrained.with_words(found.words) if pretrained else FlowExecutor(found)
        if recipe.aligners:
            executor.add_aligners()
        executor.eval()  # each stage wakes only what it trains
        rollouts = list(_rollouts(chosen, executor.description, recipe.stride))
        labels = hashlib.sha256()
        for rollout in rollouts:
            labels.update(rollout.chunks.actions.tobytes() + rollout.chunks.subtasks.tobytes())
        settings = {
            "recipe": recipe.model_dump(mode="json"),
            "datasets": [str(Path(source).resolve()) for source in sources],
            "episodes": len(rollouts),
            "labels_sha256": labels.hexdigest(),
            "base_sha256": base and executor_digest(base),
        }
        upgrade_executor_folder(out)
        folder = stack.enter_context(claim_folder(out, FOLDER_KIND, settings, LOSSES_FILE))
        batches = FlowBatches(rollouts, executor, recipe, workers)
        soap = partial(Soap, longest_side=max(_LONGEST_SIDE, recipe.architecture.width))
        optimizer = soap if recipe.soap else adamw
        train = partial(fit, folder=folder, seed=recipe.seed, optimizer=optimizer)
        if executor.pointer and recipe.pointer:
            stream = Stream(batches.of_goals)
            train("pointer", PointerObjective(executor.pointer), stream, recipe.pointer)
        objective = FlowObjective(executor, True)
        train("vision_encoder", objective, Stream(batches.of_pixels), recipe.vision_encoder)
        if recipe.expert:
            # Rounded as it will be saved, so that the features stay the same.
            executor.vision_encoder.half().float()
            objective = FlowObjective(executor, False)
            train("expert", objective, batches.of_features, recipe.expert)
        if recipe.aligners:
            stream = Stream(batches.of_images)
            train("aligners", AlignerObjective(executor), stream, recipe.aligners)
        of_base = pretrained.description.trained_on if pretrained else ()
        trained_on = with_base(starmap(data_label, chosen.items()), base, of_base)
        executor.description = executor.description.model_copy(update={"trained_on": trained_on})
        executor.save(folder.path)
    return folder


def _episodes(chosen: dict[Dataset, list[int]]) -> Iterator[tuple[Dataset, int, Episode]]:
    for dataset, indices in chosen.items():
        for index in indices:
            yield dataset, index, check_episode(dataset.episode(index))


def _describe(recipe: ExecutorRecipe, chosen: dict[Dataset, list[int]]) -> ExecutorDescription:
    """The first dataset gives the cameras and the scales, and all of them the words."""
    first, states, actions = next(iter(chosen)), [], []
    words = {str(WAIT)}  # so that it can go on to learn from corrections, which begin with that
    for dataset, _, episode in _episodes(chosen):
        words |= _words_of(episode)
        if dataset is first:
            states.append(episode.states)
            actions.append(episode.actions)
    return ExecutorDescription(
        architecture=recipe.architecture,
        cameras=first.cameras,
        fps=first.fps,
        words=tuple(sorted(words)),
        state=Quantiles.of(np.vstack(states)),
        actions=Quantiles.of(np.vstack(actions)),
        hands=_hands(first.episode(chosen[first][0])) if recipe.architecture.pointer else (),
    )


def _hands(episode: Episode) -> tuple[tuple[int, int, int], ...]:
    if (robot := robot_of(episode)) is None:
        raise InputError(
            f"A pointer needs the hand's position, which the state of {episode.name} lacks. Use "
            "the recipe `flow`, or the change {architecture: {pointer: false}}."
        )
    return tuple((at, at + 1, at + 2) for at in (arm.position.start for arm in robot.arms))


def _rollouts(
    chosen: dict[Dataset, list[int]], description: ExecutorDescription, stride: int
) -> Iterator[Rollout]:
    form = "{} numbers of state and {} of action, at {:g} Hz".format
    wanted = form(len(description.state), len(description.actions), description.fps)
    for dataset, index, episode in _episodes(chosen):
        if (has := form(episode.states.shape[1], episode.actions.shape[1], dataset.fps)) != wanted:
            raise InputError(f"{dataset.root} has {has}, and the executor has {wanted}.")
        for camera in description.cameras:
            dataset.camera(camera)
        yield Rollout(dataset, index, chunks_of(episode, description, stride))


def _words_of(episode: Episode) -> set[str]:
    return {word for text in set(episode.subtasks) for word in split_words(motion_text(text))}
