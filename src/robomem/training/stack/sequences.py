"""Demonstrations as sequences of frames at the memory's rate, with the targets of their labels."""

import hashlib
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode, step_labels
from robomem.data.keyframes import DEFAULT_PHYSICAL_RULE
from robomem.data.store import Store
from robomem.data.store.demonstration import planner_labels
from robomem.data.store.wordings import paraphrases
from robomem.jobs.progress import track
from robomem.memory.subtask_rules import Segment, SubtaskRules, find_segments
from robomem.models.forecast import forecast_targets
from robomem.models.grammar import Grammar, split_words
from robomem.training.stack.pauses import is_wait, moving_steps, without_pauses
from robomem.training.stack.recipe import StackRecipe

_MOST_PHRASES = 2000  # each adds four numbers to every frame's features


class Source(NamedTuple):
    """Where an episode lies."""

    dataset: Dataset
    episode: int


@dataclass(frozen=True, eq=False)
class FrameSequence:
    """An episode's frames at the memory's rate, and also the first step of each subtask.

    The arrays have a row for each frame, but for `spellings` and `targets`.
    """

    source: Source
    fold: int
    steps: NDArray[np.int64]
    seconds: NDArray[np.float64]
    is_regular: NDArray[np.bool_]  # false if it is there only as a subtask's first step
    is_waiting: NDArray[np.bool_]  # in a subtask in which the robot mostly stands still
    states: NDArray[np.float32]
    prompts: tuple[str, ...]
    sensors: Mapping[str, NDArray[np.float32]]  # with a row for each step of the episode
    stages: NDArray[np.int64]  # the place of its subtask in the episode
    spellings: Sequence[Sequence[int]]  # of each stage's subtask
    targets: NDArray[np.float32]  # the true forecast in each stage: (stages, 4, phrases)
    is_labelled: NDArray[np.bool_]
    is_keyframe: NDArray[np.bool_]  # by the recipe's rule
    paraphrases: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of each prompt

    def __len__(self) -> int:
        return len(self.steps)

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """The first frame of each stage."""
        return np.flatnonzero(np.diff(self.stages, prepend=-1))

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """Under these, a long subtask such as a wait counts for at most two usual ones."""
        lengths = np.bincount(self.stages)
        return np.minimum(self.is_labelled, 2 * np.median(lengths) / lengths[self.stages])


@dataclass(frozen=True)
class Corpus:
    sequences: Sequence[FrameSequence]  # to train on
    held_out: Sequence[Source]
    grammar: Grammar

    @property
    def frames(self) -> float:
        """How many there are to learn from, with long subtasks counted for less."""
        return sum(sequence.weights.sum() for sequence in self.sequences)

    @cached_property
    def digest(self) -> str:
        """Changes with anything that the encoder learns from, other than the images."""
        digest = hashlib.sha256(repr(self.grammar).encode())
        for sequence in self.sequences:
            digest.update(repr((sequence.fold, [*dict.fromkeys(sequence.prompts)])).encode())
            for name in ("steps", "states", "stages", "targets", "is_labelled"):
                digest.update(getattr(sequence, name).tobytes())
        return digest.hexdigest()


def read_corpus(
    sources: Sequence[Source],
    recipe: StackRecipe,
    rules: SubtaskRules,
    grammar: Grammar | None = None,
) -> Corpus:
    """Read the labelled episodes, hold some out, and deal the rest to the encoder's folds.

    `grammar` is that of a base. It is kept if it can say all the labels.
    """
    read = track(sources, "episodes", len(sources))
    episodes = _labelled({source: source.dataset.episode(source.episode) for source in read})
    labelled = {
        source: find_segments([text.strip() for text in planner_labels(episode)])
        for source, episode in episodes.items()
    }
    plans = {source: [label for label, _, _ in labelled[source] if label] for source in episodes}
    if grammar and recipe.encoder.steps == 0:
        plans = _known_to(grammar, plans)
    # In this order, evenly spaced episodes are a fair sample, however the data was collected.
    ordered = sorted(plans, key=lambda source: (episodes[source].task, plans[source]))
    count = round(recipe.held_out * len(ordered))
    held_out = [ordered[(2 * place + 1) * len(ordered) // (2 * count)] for place in range(count)]
    trained = [source for source in ordered if source not in held_out]
    if len(trained) < (least := recipe.architecture.folds):
        raise InputError(f"Training needs at least {least} labelled episodes, not {len(trained)}.")
    _check_states(episodes)
    labels = {label for source in trained for label in plans[source]}
    grammar = _grammar_of(labels, grammar)
    moving = moving_steps([episodes[source].states for source in trained])
    segments = without_pauses([labelled[source] for source in trained], moving)
    folds = balanced_folds([plans[source] for source in trained], recipe.architecture.folds)
    wordings = _paraphrases({source: episodes[source] for source in trained})
    sequences = [
        _sequence(source, episodes[source], *own, wordings.get(source, {}), grammar, recipe, rules)
        for source, own in zip(trained, zip(segments, moving, folds, strict=True), strict=True)
    ]
    return Corpus(sequences, held_out, grammar)


def balanced_folds(plans: Sequence[Sequence[str]], count: int) -> list[int]:
    """Give each episode to the fold that most lacks its subtasks, and its changes of subtask."""
    contents = [sorted({*zip(plan), *pairwise(plan), ()}) for plan in plans]
    totals = Counter(item for content in contents for item in content)
    held, folds = [Counter[tuple[str, ...]]() for _ in range(count)], []
    for content in contents:
        shares = [sum(fold[item] / totals[item] for item in content) for fold in held]
        folds.append(shares.index(min(shares)))
        held[folds[-1]].update(content)
    return folds


def _labelled(episodes: dict[Source, Episode]) -> dict[Source, Episode]:
    labelled = {
        source: one for source, one in episodes.items() if any(map(str.strip, planner_labels(one)))
    }
    advice = "`robomem label DATASET` labels all episodes from a few that you mark."
    if not labelled:
        raise InputError(f"A planner learns from subtask labels, and no episode has any. {advice}")
    if lacking := len(episodes) - len(labelled):
        message = f"{lacking} of {len(episodes)} episodes have no subtask labels, and are left out."
        warnings.warn(f"{message} {advice}", stacklevel=2)
    return labelled


def _check_states(episodes: Mapping[Source, Episode]) -> None:
    firsts: dict[Dataset, Episode] = {}
    for (dataset, _), episode in episodes.items():
        first = firsts.setdefault(dataset, episode)
        if (size := episode.states.shape[1]) != (usual := first.states.shape[1]):
            raise InputError(
                f"One dataset is of one robot, but the state has {usual} numbers in "
                f"{first.name} and {size} in {episode.name}."
            )
        if not np.isfinite(episode.states).all():
            raise InputError(f"The state is NaN or infinite in {episode.name}.")


def _known_to(grammar: Grammar, plans: dict[Source, list[str]]) -> dict[Source, list[str]]:
    """The episodes that an encoder which is kept as it is has all the phrases of."""
    labels = {label for plan in plans.values() for label in plan}
    unknown = {label for label in labels if not grammar.spell(label)}
    known = {source: plan for source, plan in plans.items() if unknown.isdisjoint(plan)}
    if unknown:
        problem = (
            f"{len(plans) - len(known)} of {len(plans)} episodes have subtasks that the encoder of "
            f"--base does not know, such as {min(unknown)!r}"
        )
        if 2 * len(known) < len(plans):
            raise InputError(f"{problem}. Leave out the encoder's `steps: 0`.")
        warnings.warn(f"{problem}, and are left out.", stacklevel=2)
    return known


def _grammar_of(labels: set[str], known: Grammar | None) -> Grammar:
    grammar = known if known and all(map(known.spell, labels)) else Grammar.of(labels)
    if (count := len(grammar.phrases)) > _MOST_PHRASES:
        raise InputError(
            f"The subtasks have {count} different names and forms, and this planner learns at most "
            f"{_MOST_PHRASES}. Word like steps alike, choose --tasks, or use --recipe memer-vlm."
        )
    return grammar


def _paraphrases(episodes: Mapping[Source, Episode]) -> dict[Source, Mapping[str, Sequence[str]]]:
    found: dict[Source, Mapping[str, Sequence[str]]] = {}
    for dataset in {source.dataset for source in episodes}:
        if isinstance(dataset, Store):
            own = {source: one for source, one in episodes.items() if source.dataset is dataset}
            found |= zip(own, paraphrases(dataset, list(own.values())), strict=True)
    return found


def _sequence(
    source: Source,
    episode: Episode,
    segments: Sequence[Segment],
    is_moving: NDArray[np.bool_],
    fold: int,
    wordings: Mapping[str, Sequence[str]],
    grammar: Grammar,
    recipe: StackRecipe,
    rules: SubtaskRules,
) -> FrameSequence:
    seconds = episode.seconds(source.dataset.fps)
    ticks = np.floor(seconds * recipe.memory.frame_hz + 1e-6)
    regular = np.flatnonzero(np.diff(ticks, prepend=-1))
    labelled = [segment for segment in segments if segment.label]
    steps = np.union1d(regular, [segment.start for segment in labelled])
    # Steps with no label are shown and not scored. They join the stage before them.
    stages = np.searchsorted([segment.start for segment in labelled[1:]], steps, side="right")
    labels = step_labels(segments)
    is_keyframe = np.zeros(len(steps), bool)
    if recipe.keyframe_rule != "hindsight":
        is_physical, fps = recipe.keyframe_rule == "physical", source.dataset.fps
        keyframes = DEFAULT_PHYSICAL_RULE(episode, fps) if is_physical else rules.keyframes(labels)
        is_keyframe[np.searchsorted(steps, keyframes, side="right") - 1] = True
    spellings = [grammar.spell(label) or [] for label, _, _ in labelled]
    asked = {prompt: _names_in(prompt, grammar) for prompt in episode.prompts}
    requested = [
        asked[episode.prompt_at(start)] - asked[episode.instruction] for _, start, _ in labelled
    ]
    return FrameSequence(
        source=source,
        fold=fold,
        steps=steps,
        seconds=seconds[steps],
        is_regular=np.isin(steps, regular),
        is_waiting=np.array([is_wait(is_moving[start:stop]) for _, start, stop in labelled])[
            stages
        ],
        states=episode.states[steps],
        prompts=tuple(episode.prompt_at(step) for step in steps.tolist()),
        sensors=episode.sensors,
        stages=stages,
        spellings=spellings,
        targets=forecast_targets(spellings, len(grammar.phrases), requested),
        is_labelled=np.array([bool(labels[step]) for step in steps]),
        is_keyframe=is_keyframe,
        paraphrases=wordings,
    )


def _names_in(prompt: str, grammar: Grammar) -> Counter[int]:
    return Counter(mention.name for mention in grammar.mentions(split_words(prompt)))
