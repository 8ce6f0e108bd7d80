"""The last stage: the reader, and a memory of tokens with it, learn over the frozen features."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.jobs.folder import OutputFolder
from robomem.models.encoders.instruction import Instructions
from robomem.models.forecast import forecast_losses
from robomem.models.planner import check_recalled
from robomem.models.readers.layers import padded_size
from robomem.models.readers.network import ReaderNetwork
from robomem.models.readers.speaker import Reading
from robomem.training.fit import fit
from robomem.training.losses import prediction_error
from robomem.training.precision import fastest_precision
from robomem.training.soap import Soap
from robomem.training.stack.batches import Batch, reader_batches
from robomem.training.stack.recipe import StackRecipe
from robomem.training.stack.replay import Example, Replayer
from robomem.training.stack.sequences import Corpus

_EPOCHS, _LEAST_STEPS, _MOST_STEPS = 4, 600, 20_000
_FUTURE = 0.1  # the weight of the forecast's loss
_MISSED_KEYFRAME = 2.0  # how much worse that is than a needless one
_TOKENS_A_PASS = 1000  # what a further pass costs, beside its tokens


class ReaderObjective(nn.Module):
    """The reader forecasts the future too, which rewards a memory for a cue at every call."""

    def __init__(self, reader: ReaderNetwork, replayer: Replayer, recipe: StackRecipe) -> None:
        super().__init__()
        self.reader, self.memory = reader, replayer.memory if replayer.is_trained else None
        self.difficulty = replayer.difficulty
        self._description, self._predictive_weight = replayer.description, recipe.predictive_weight
        if recipe.predictive_weight:
            width, features = recipe.architecture.width, self._description.feature_size
            self.predictor = nn.Sequential(
                nn.Linear(width, width), nn.GELU(), nn.Linear(width, features)
            )

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        examples = sorted(batch.examples, key=lambda example: len(example.call.ages))
        for call, *_ in examples:
            check_recalled(self._description, call.memory, len(call.ages) - call.window)
        figures: dict[str, Tensor] = defaultdict(lambda: torch.zeros(()))
        prompts = sorted({example.call.prompt for example in examples}, key=lambda x: (len(x), x))
        prompts = prompts[:1] * (padded_size(len(prompts), 4) - len(prompts)) + prompts
        rows = torch.tensor([prompts.index(example.call.prompt) for example in examples])
        with fastest_precision(torch.device("cpu")):
            instructions = self._read(prompts)
            for part in _of_like_length([len(example.call.ages) for example in examples]):
                own = instructions.take(rows[part])
                for name, mean in self._figures(examples[part], own).items():
                    figures[name] = figures[name] + mean * len(own.whole) / len(examples)
        if batch.memory_losses:
            figures["memory"] = torch.stack([*batch.memory_losses]).mean()
        losses = [value for name, value in figures.items() if name != "accuracy"]
        return {"loss": torch.stack(losses).sum(), **figures}

    def _read(self, prompts: Sequence[str]) -> Instructions:
        """Each is read once. The last quarter are the longest, and are padded apart."""
        cut = 3 * len(prompts) // 4
        short, long = self.reader.instruction(prompts[:cut]), self.reader.instruction(prompts[cut:])
        words, is_word = (
            nn.utils.rnn.pad_sequence([*one, *other], batch_first=True)
            for one, other in zip(short[:2], long[:2], strict=True)
        )
        return Instructions(words, is_word, *map(torch.cat, zip(short[2:], long[2:], strict=True)))

    def _figures(self, examples: Sequence[Example], read: Instructions) -> dict[str, Tensor]:
        reading = self.reader([example.call for example in examples], read)
        spellings = [torch.tensor(example.spelling) for example in examples]
        due = nn.utils.rnn.pad_sequence(spellings, batch_first=True, padding_value=-1)
        logits = self.reader.speaker(reading, due[:, :-1])
        present = functional.cross_entropy(logits.mT, due, ignore_index=-1, reduction="none")
        self.difficulty.note([example.part for example in examples], present.sum(1))
        targets = torch.from_numpy(np.stack([example.target[1:] for example in examples]))
        future = forecast_losses(self.reader.forecast(reading), targets).sum()
        figures = {"present subtask": present.sum() / len(due), "future subtasks": _FUTURE * future}
        if self._description.memory.takes_nominations:
            figures["nomination"] = self._nomination_loss(reading, examples)
        if self._predictive_weight:
            error = self._prediction_loss(reading, examples)
            figures["prediction"] = self._predictive_weight * error
        is_right = ((logits.argmax(2) == due) | (due < 0)).all(1)
        return figures | {"accuracy": is_right.float().mean()}

    def _nomination_loss(self, reading: Reading, examples: Sequence[Example]) -> Tensor:
        logits = self.reader.nominations(reading).float()
        is_keyframe = np.concatenate([example.is_keyframe for example in examples], dtype="f4")
        return functional.binary_cross_entropy_with_logits(
            logits,
            torch.from_numpy(is_keyframe),
            pos_weight=torch.tensor(_MISSED_KEYFRAME),
            reduction="sum",
        ) / max(1, len(logits))

    def _prediction_loss(self, reading: Reading, examples: Sequence[Example]) -> Tensor:
        """PrediMem's head: the reader's state at each frame shown predicts the next one shown."""
        frames = torch.tensor([len(example.call.ages) for example in examples])[:, None]
        to_end = reading.tokens.lengths[:, None] - torch.arange(reading.hidden.shape[1])
        predicted = self.predictor(reading.hidden[(to_end > 1) & (to_end <= frames)]).float()
        following = np.concatenate([one.call.features[1:] for one in examples], dtype=np.float32)
        errors = prediction_error(predicted[:, None], torch.from_numpy(following)[:, None])
        return errors.sum() / max(1, len(errors))


def train_reader(
    reader: ReaderNetwork,
    replayer: Replayer,
    corpus: Corpus,
    recipe: StackRecipe,
    folder: OutputFolder,
) -> None:
    size = recipe.planner.batch_size
    steps = min(max(_EPOCHS * corpus.frames / size, _LEAST_STEPS), _MOST_STEPS)
    objective, schedule = ReaderObjective(reader, replayer, recipe), recipe.planner.schedule(steps)
    batches = partial(reader_batches, replayer, size)
    fit("planner", objective, batches, schedule, folder, recipe.seed, optimizer=Soap, on_cpu=True)


def _of_like_length(lengths: Sequence[int]) -> list[slice]:
    """Cut ascending lengths in two, if that saves more padding than a second pass costs."""
    cut = 3 * len(lengths) // 4  # always there, so that few shapes occur
    is_worth_it = cut * (lengths[-1] - lengths[cut - 1]) > _TOKENS_A_PASS
    return [slice(cut), slice(cut, None)] if is_worth_it else [slice(None)]
