"""The compact planner's network. It composes a subtask from a template and the names in view."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from robomem.migrations.planners.calls import (
    Call,
    Reading,
    perceptron,
    strongest_of,
    with_next,
)
from robomem.migrations.planners.description import PlannerDescription
from robomem.migrations.planners.lexicon import SLOTS, Parsed
from robomem.migrations.planners.tracker import State, Tracker

_NONE = -1  # of a template or a name, by its number
_IMPOSSIBLE = -1e4
_SAID_FADES = (1.0, 0.5, 0.0)  # with each later subtask: a count, the last few, and the last


class PlannerNetwork(nn.Module):
    def __init__(self, description: PlannerDescription) -> None:
        super().__init__()
        self._lexicon, width = description.lexicon, description.architecture.width
        templates = self._lexicon.templates
        self.tracker = Tracker(description)
        self.register_buffer(
            "spelling", self.tracker.language.spelling(templates), persistent=False
        )
        has_slot = torch.tensor([[slot in template for slot in SLOTS] for template in templates])
        self.register_buffer("has_slot", has_slot, persistent=False)
        # A template is its words and a vector of its own, so "open" teaches "close" something.
        self.templates = nn.Embedding(len(templates), width)
        self.keys = nn.Linear(width, (1 + len(SLOTS)) * width)
        self.summary = perceptron(2 * width, 2 * width, width)
        self.said = nn.Linear((1 + len(SLOTS)) * len(_SAID_FADES) * width, width, bias=False)
        self.nomination = perceptron(2 * width, width, 1)
        self._numbers = lru_cache(16384)(self._number)
        self._choices = lru_cache(64)(self._choices_among)

    def forward(self, calls: Sequence[Call], state: State | None = None) -> Reading:
        names = self.tracker.slots_for(calls)
        said = self._said(calls, names) if any(call.said for call in calls) else None
        reading = self.tracker(calls, names, said, state)
        hidden = reading.hidden
        strongest = strongest_of(hidden, reading.is_present)
        whole = hidden[:, :, 0] + self.summary(torch.cat([hidden[:, :, 0], strongest], -1))
        hidden = torch.cat([whole[:, :, None], hidden[:, :, 1:]], 2)
        return Reading(hidden, reading.is_present, names, reading.state)

    def reply(self, reading: Reading, offered: tuple[str, ...]) -> str:
        """The likeliest subtask at the only call's newest frame, of those `offered` if any are."""
        hidden, is_present, keys = reading.hidden[0, -1], reading.is_present[0, -1], self._keys()
        chances = (keys[:, 0] @ hidden[0]).log_softmax(-1).cpu().numpy()
        # By template, slot and name. The last column is for a template that lacks the slot.
        pointers = np.full((len(chances), len(SLOTS), len(self._lexicon.names) + 1), _IMPOSSIBLE)
        if is_present[1:].any():
            pointers[..., reading.names[0]] = self._pointers(keys[:, 1:], hidden, is_present).cpu()
        pointers[~self.has_slot.cpu().numpy(), -1] = 0
        pointers[~self.has_slot.cpu().numpy(), :-1] = _IMPOSSIBLE
        choices = self._choices(offered)
        if choices is None:
            choices = np.column_stack([np.arange(len(chances)), pointers.argmax(-1)])
        template, *names = choices.T
        scores = chances[template] + sum(
            pointers[template, at, one] for at, one in enumerate(names)
        )
        best, thing, target = choices[scores.argmax()]
        words = (*self._lexicon.names, "")
        return str(Parsed(self._lexicon.templates[best], (words[thing], words[target])))

    def nomination_logits(self, reading: Reading) -> Tensor:
        return self.nomination(with_next(reading.hidden[:, :, 0]))[..., 0].float()

    def _template_vectors(self) -> Tensor:
        return self.templates.weight + self.tracker.language.phrases(self.spelling) / 4

    def _keys(self) -> Tensor:
        """(templates, 1 + slots, width): what the frame, and the name for each slot, must match."""
        keys = self.keys(self._template_vectors()).float()
        return keys.unflatten(-1, (1 + len(SLOTS), -1)) / 2

    def _pointers(self, keys: Tensor, hidden: Tensor, is_present: Tensor) -> Tensor:
        logits = (keys @ hidden[..., 1:, :].transpose(-1, -2)).float()
        return logits.masked_fill(~is_present[..., None, 1:], _IMPOSSIBLE).log_softmax(-1)

    def _said(self, calls: Sequence[Call], names: NDArray[np.int64]) -> Tensor:
        """At each call's newest frame, the templates that were said, and said of each name."""
        vectors, frames = self._template_vectors(), max(len(call.ages) for call in calls)
        shape = (len(calls), 1 + names.shape[1], 1 + len(SLOTS), len(_SAID_FADES), len(vectors))
        weights, is_newest = np.zeros(shape, np.float32), np.zeros((len(calls), frames), np.float32)
        for row, call in enumerate(calls):
            is_newest[row, len(call.ages) - 1] = 1
            for later, (template, *own) in enumerate(map(self._numbers, reversed(call.said))):
                fades = np.power(_SAID_FADES, later) * (template != _NONE)
                weights[row, 0, 0, :, template] += fades
                for part, name in enumerate(own, 1):
                    for slot in np.flatnonzero(names[row] == name):
                        weights[row, 1 + slot, part, :, template] += fades
        said = self.said((torch.from_numpy(weights).to(vectors.device) @ vectors).flatten(2))
        return said[:, None] * torch.from_numpy(is_newest).to(said.device)[..., None, None]

    def _number(self, subtask: str) -> tuple[int, ...]:
        if not (parsed := self._lexicon.parse(subtask)):
            return (_NONE,) * (1 + len(SLOTS))
        names = (self._lexicon.names.index(name) if name else _NONE for name in parsed.names)
        return self._lexicon.templates.index(parsed.template), *names

    def _choices_among(self, offered: tuple[str, ...]) -> NDArray[np.int64] | None:
        """A row of numbers for each. A subtask that was learnt whole may always be said."""
        rows = {numbers for numbers in map(self._numbers, offered) if numbers[1:] != (_NONE,) * 2}
        whole = [(at, _NONE, _NONE) for at, slots in enumerate(self.has_slot) if not slots.any()]
        return np.array(sorted(rows) + whole) if rows else None
