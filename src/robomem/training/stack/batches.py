"""Drawing episodes and calls for a reader and its memory to learn from."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from robomem.core.errors import InputError
from robomem.memory.building import own_loss
from robomem.training.stack.replay import Example, Replayer
from robomem.training.stack.sequences import FrameSequence
from robomem.training.stack.variations import Variation

_UNROLLED, _PLAYED = 16, 4  # episodes in a batch of a memory that is being trained
_MOST_UNROLLED_FRAMES = 4096
# A memory that is not is played ahead for many batches. Each episode gives a few runs of calls,
# and the calls of a run stay together, so that their instruction is read once.
_BATCHES_AHEAD, _RUNS_A_BATCH, _RUNS_AN_EPISODE = 50, 24, 5

Draw = tuple[Variation, list[int]]  # with the frames at which to call


class Batch(NamedTuple):
    examples: Sequence[Example]
    memory_losses: Sequence[Tensor] = ()


def reader_batches(
    replayer: Replayer, size: int, random: np.random.Generator, count: int
) -> Iterator[Batch]:
    if replayer.is_trained:
        yield from (_with_gradients(replayer, size, random) for _ in range(count))
        return
    sequences, runs_a_batch = list(replayer.features), min(size, _RUNS_A_BATCH)
    for done in range(0, count, _BATCHES_AHEAD):
        more = min(_BATCHES_AHEAD, count - done)
        drawn = draw(
            replayer, sequences, -(-more * runs_a_batch // _RUNS_AN_EPISODE), more * size, random
        )
        examples = [example for pair in drawn for example in play(replayer, *pair).examples]
        runs = np.array_split(np.arange(len(examples)), more * runs_a_batch)
        order = np.concatenate([runs[place] for place in random.permutation(len(runs))])
        for chosen in order.reshape(more, size):
            yield Batch([examples[place] for place in chosen])


def draw(
    replayer: Replayer,
    sequences: Sequence[FrameSequence],
    episodes: int,
    calls: int,
    random: np.random.Generator,
) -> Iterator[Draw]:
    """Variations of some of the sequences, each with its share of the calls, by difficulty."""
    period, difficulty = replayer.period, replayer.difficulty
    chances = difficulty.episode_odds(sequences)
    for share in filter(len, np.array_split(np.arange(calls), episodes)):
        odds = np.zeros(1)
        while not odds.any():
            chosen = sequences[random.choice(len(sequences), p=chances / chances.sum())]
            variation = replayer.vary(chosen, random)
            is_call = np.arange(len(variation)) % period == random.integers(period)
            odds = variation.weights * difficulty.call_odds(variation) * is_call
        yield variation, random.choice(len(odds), len(share), p=odds / odds.sum()).tolist()


def play(replayer: Replayer, variation: Variation, calls: Sequence[int]) -> Batch:
    examples, memory = replayer.play(variation, set(calls))
    is_learning = replayer.is_trained and replayer.memory.training
    losses = own_losses(memory, torch.tensor(variation.needed).float()) if is_learning else []
    return Batch([examples[frame] for frame in calls], losses)


def own_losses(memory: Any, needed: Tensor) -> list[Tensor]:
    """What its optional `loss` gives for the episode that it has just been through."""
    if not (isinstance(memory, nn.Module) and hasattr(memory, "loss")):
        return []
    if (loss := own_loss(memory, needed)) is None:
        return []
    if (value := torch.as_tensor(loss)).numel() != 1:
        raise InputError(
            f"{type(memory).__name__}.loss must return one number, not shape {tuple(value.shape)}."
        )
    return [value.reshape(()).float()]


def _with_gradients(replayer: Replayer, size: int, random: np.random.Generator) -> Batch:
    sequences = list(replayer.features)
    if not hasattr(replayer.memory, "unroll"):
        parts = [play(replayer, *one) for one in draw(replayer, sequences, _PLAYED, size, random)]
        return Batch(
            [example for part in parts for example in part.examples],
            [loss for part in parts for loss in part.memory_losses],
        )
    # All are padded to the longest, so the far longer episodes have batches of their own.
    usual = _MOST_UNROLLED_FRAMES // _UNROLLED
    length = max(usual, len(sequences[int(random.integers(len(sequences)))]))
    alike = [one for one in sequences if (len(one) > usual) == (length > usual)]
    alike = [one for one in alike if length / 2 < max(usual, len(one)) <= 2 * length]
    episodes = max(2, _MOST_UNROLLED_FRAMES // length)
    variations, calls = zip(*draw(replayer, alike, episodes, size, random), strict=True)
    examples = replayer.unroll(variations, calls)
    needed = [torch.tensor(variation.needed).float() for variation in variations]
    padded = nn.utils.rnn.pad_sequence(needed, batch_first=True)
    return Batch(examples, own_losses(replayer.memory, padded))
