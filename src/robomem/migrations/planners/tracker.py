"""The network that follows each name through a sequence of frames, under an instruction."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from robomem.migrations.planners.calls import (
    Call,
    Features,
    Reading,
    pad_frames,
    perceptron,
    strongest_of,
)
from robomem.migrations.planners.description import METRES_A_UNIT, PROPERTIES, PlannerDescription
from robomem.migrations.planners.language import Instruction, Language, run_over_time
from robomem.migrations.planners.lexicon import parse_subtask, stated_seconds

_POSITION = slice(PROPERTIES.index("x"), PROPERTIES.index("z") + 1)
_SEEN_ENOUGH = 0.4
# Who counts as a neighbour, in metres along x, y and z: above or below, and on the same level.
_REACHES = ((0.07, 0.07, 0.25), (0.1, 0.14, 0.045))
# The gap to the frame before fades at these rates, so that an hour looks like a minute.
_GAP_SECONDS, _FADED_SECONDS = (0.7, 2.0, 6.0), 60.0
# Of a longer duration only this last part is shared out, or a minute early would look on time.
_LONGEST_SHARED = 200.0
# Seconds beyond a stated duration, at each of which an event's echo begins.
_ECHOES, _EVENT_KINDS = (-5.0, -2.0, 1.0), 2
_TEXTS_REMEMBERED = 64


class State(NamedTuple):
    """All that a recurrent planner carries from one frame to the next."""

    was_seen: Tensor
    cells: list[tuple[Tensor, Tensor] | None]


class Tracker(nn.Module):
    """A slot for the frame as a whole, and one for each name that is mentioned or has been seen.

    All names share their weights, so a new pairing of verb, item and place needs no new ones.
    """

    def __init__(self, description: PlannerDescription, looks_ahead: bool = False) -> None:
        """If it `looks_ahead`, every second layer runs from the newest frame to the oldest."""
        super().__init__()
        shape, lexicon = description.architecture, description.lexicon
        self._names, self._scene_size, width = lexicon.names, shape.features, shape.width
        self._is_recurrent = description.recurrent and not looks_ahead
        self.language = Language(lexicon, width)
        places = ["" if name in lexicon.items else name for name in lexicon.names]
        self.register_buffer("spelling", self.language.spelling(places), persistent=False)
        self.scene = perceptron(2 * shape.features, 2 * width, width)
        self.thing = perceptron(2 * len(PROPERTIES), width, width)
        self.gap = nn.Linear(len(_GAP_SECONDS) + 1, width)
        self.events = nn.Linear(width, _EVENT_KINDS)
        self.echo = nn.Linear(len(_ECHOES) * _EVENT_KINDS, width, bias=False)
        self.layers = nn.ModuleList(
            _Layer(width, looks_ahead and number % 2 == 1) for number in range(shape.layers)
        )
        self.norm = nn.LayerNorm(width)
        self._in_scene = lru_cache(_TEXTS_REMEMBERED)(self._names_offered)
        self._text = lru_cache(_TEXTS_REMEMBERED)(self._read_one)

    def slots_for(self, calls: Sequence[Call]) -> NDArray[np.int64]:
        """(calls, slots - 1): the numbers of the names that matter, and then of some others."""
        if self._is_recurrent:
            return np.tile(np.arange(len(self._names)), (len(calls), 1))
        matters = np.zeros((len(calls), len(self._names)), bool)
        for row, call in enumerate(calls):
            seen = call.features[:, self._scene_size :: len(PROPERTIES)].max(0) > _SEEN_ENOUGH
            matters[row] = seen & self._in_scene(call.offered)
            for prompt in set(call.prompts):
                matters[row] |= self.language.parse(prompt).mentioned
        return np.argsort(~matters, kind="stable")[:, : matters.sum(1).max()]

    def by_slot(
        self, features: Sequence[Features], names: NDArray[np.int64]
    ) -> tuple[Tensor, Tensor]:
        """The frames as wholes, (calls, frames, features), and their `names`' properties."""
        device, size = self.spelling.device, self._scene_size
        scenes = pad_frames([one[:, :size] for one in features])
        things = pad_frames(
            [
                one[:, size:].reshape(len(one), -1, len(PROPERTIES))[:, own]
                for one, own in zip(features, names, strict=True)
            ]
        )
        return scenes.float().to(device), things.float().to(device)

    def forward(
        self,
        calls: Sequence[Call],
        names: NDArray[np.int64],
        extra: Tensor | None = None,
        state: State | None = None,
    ) -> Reading:
        """`extra` is added to the slots' inputs. With a `state`, each call's first frame is the
        last that the state has read, and it only gives the changes and the gap to the second."""
        device = self.spelling.device
        scenes, things = self.by_slot([call.features for call in calls], names)
        ages = pad_frames([call.ages for call in calls]).to(device)
        roles, mentioned, durations = self._read(calls, names, ages.shape[1])
        roles, words = roles.chunk(2, -1)
        instruction = torch.cat([functional.layer_norm(roles, roles.shape[-1:]), words], -1)
        in_scene = np.array(
            [self._in_scene(call.offered)[own] for call, own in zip(calls, names, strict=True)]
        )
        things = things * torch.from_numpy(in_scene).to(device)[:, None, :, None]
        was_seen = (things[..., 0] > _SEEN_ENOUGH).cumsum(1) > 0
        was_seen = was_seen | state.was_seen if state else was_seen
        is_present = functional.pad(mentioned | was_seen, (1, 0), value=True)

        place_names = self.language.phrases(self.spelling)[torch.from_numpy(names).to(device)]
        wholes = self.scene(_with_changes(scenes))[:, :, None]
        slots = torch.cat([wholes, self.thing(_with_changes(things)) + place_names[:, None] / 2], 2)
        slots = slots + roles + self.gap(_gaps(ages, durations))[:, :, None]
        slots = slots if extra is None else slots + extra
        neighbours = _neighbours(things * is_present[..., 1:, None])
        if state:
            slots, neighbours, is_present = slots[:, 1:], neighbours[:, 1:], is_present[:, 1:]
            instruction = instruction[:, -slots.shape[1] :]

        lengths = torch.tensor([len(call.ages) for call in calls], device=device)
        cells = []
        for number, layer in enumerate(self.layers):
            slots, cell = layer(
                slots, instruction, neighbours, is_present, lengths, state and state.cells[number]
            )
            cells.append(cell)
            if number == 0 and not self._is_recurrent and durations.any():
                slots = slots + self._echoes(slots, ages, durations)
        after = State(was_seen[:, -1:], cells)
        return Reading(self.norm(slots.float()), is_present, names, after)

    def _read(
        self, calls: Sequence[Call], names: NDArray[np.int64], frames: int
    ) -> tuple[Tensor, Tensor, Tensor]:
        """By call and frame: the slots' roles, the names mentioned, and the stated seconds."""
        rows: dict[tuple[int, str], int] = {}
        row_of = [
            [rows.setdefault((number, prompt), len(rows)) for prompt in call.prompts]
            for number, call in enumerate(calls)
        ]
        is_one_each = len(rows) == len(calls)  # then a column serves all frames
        padded = [
            row[:1] if is_one_each else row + row[-1:] * (frames - len(row)) for row in row_of
        ]
        parsed: list[Instruction] = [self.language.parse(prompt) for _, prompt in rows]
        own = names[[number for number, _ in rows]]
        text = pad_sequence([self._text(prompt) for _, prompt in rows], batch_first=True)
        mentioned = np.array([one.mentioned[at] for one, at in zip(parsed, own, strict=True)])
        parts = (
            self.language.roles(text, parsed, own),
            torch.from_numpy(mentioned),
            torch.tensor([one.seconds for one in parsed]),
        )
        roles, is_mentioned, durations = (
            part[torch.tensor(padded)].to(text.device) for part in parts
        )
        return roles, is_mentioned, durations

    def _read_one(self, prompt: str) -> Tensor:
        return self.language.read([self.language.parse(prompt)])[0].detach()

    def _names_offered(self, offered: tuple[str, ...]) -> NDArray[np.bool_]:
        """The scene's names, as far as the subtasks on offer tell them."""
        named = {name for subtask in offered for name in parse_subtask(subtask).names}
        is_named = np.array([name in named for name in self._names], bool)
        return is_named if is_named.any() else ~is_named

    def _echoes(self, slots: Tensor, ages: Tensor, durations: Tensor) -> Tensor:
        """Tells each slot of its events that lie about the stated duration back, or further."""
        overdue = ages[:, None] - ages[:, :, None] - durations[..., None]
        offsets = torch.tensor(_ECHOES, device=ages.device)[:, None]
        is_earlier = torch.ones_like(overdue[0]).tril(-1) * (durations[..., None] > 0)
        lapsed = (overdue[:, :, None] - offsets).mul(1.5).sigmoid() * is_earlier[:, :, None]
        events = (self.events(functional.layer_norm(slots, slots.shape[-1:])) - 2).sigmoid()
        return self.echo(torch.einsum("btos,bsnk->btnok", lapsed, events).flatten(-2).tanh())


class _Layer(nn.Module):
    """In a frame each slot hears its neighbours and the strongest of all, through a gate that
    the instruction sets. Then each remembers."""

    def __init__(self, width: int, backwards: bool) -> None:
        super().__init__()
        self._backwards = backwards
        self.announce = nn.Linear(width, 2 * width)
        self.broadcast = nn.Linear(3 * width, 2 * width)
        self.hear = nn.Linear((1 + len(_REACHES)) * width, 2 * width)
        # A product, since a sum hardly learns a choice that turns on a word and a frame together.
        self.gate = nn.Linear(2 * width, 2 * width, bias=False)
        self.update = nn.Linear(2 * width, width)
        self.recurrence = nn.LSTM(width, width, batch_first=True)
        self.recall = nn.Linear(width, width)

    def forward(
        self,
        slots: Tensor,
        instruction: Tensor,
        neighbours: Tensor,
        is_present: Tensor,
        lengths: Tensor,
        cell: tuple[Tensor, Tensor] | None,
    ) -> tuple[Tensor, tuple[Tensor, Tensor] | None]:
        calls, frames, count, width = slots.shape
        own = functional.layer_norm(slots, (width,))
        announced = self.announce(own)
        loudest = strongest_of(announced, is_present)
        near = (neighbours @ own).view(calls, frames, count, -1)
        heard = self.hear(torch.cat([own.to(near.dtype), near], -1))
        heard = heard + self.broadcast(torch.cat([loudest, own[:, :, 0]], -1))[:, :, None]
        slots = slots + self.update(heard.relu() * (1 + self.gate(instruction)))

        rows = functional.layer_norm(slots, (width,)).transpose(1, 2).flatten(0, 1)
        if self._backwards:
            rows = run_over_time(self.recurrence, rows, lengths.repeat_interleave(count), True)
        else:
            rows, cell = self.recurrence(rows, cell)
        return slots + self.recall(rows).view(calls, count, frames, width).transpose(1, 2), cell


def ages_as_read(ages: ArrayLike, instruction: str) -> tuple[float, ...]:
    """Unless the instruction states a duration, all gaps of over a minute are read alike."""
    gaps = -np.diff(ages, append=0)
    if not stated_seconds(instruction):
        gaps = gaps.clip(max=_FADED_SECONDS)
    return tuple(gaps[::-1].cumsum()[::-1].tolist())


def _with_changes(features: Tensor) -> Tensor:
    changes = features.diff(dim=1, prepend=features[:, :1])
    return torch.cat([features, 2 * changes], -1)


def _gaps(ages: Tensor, durations: Tensor) -> Tensor:
    """(calls, frames, gaps): the time since the frame before, also as a share of a stated one."""
    gaps = -ages.diff(prepend=torch.full_like(ages[:, :1], torch.inf)).clamp(max=0)
    fading = [(-gaps / seconds).exp() for seconds in _GAP_SECONDS]
    share = 1 + (gaps.nan_to_num(posinf=0) - durations) / durations.clamp(1, _LONGEST_SHARED)
    share = share.clamp(0, 1.5) * (durations > 0)
    return 2 * torch.stack([*fading, share], -1)


def _neighbours(things: Tensor) -> Tensor:
    """(calls, frames, slots * reaches, slots): how near each other slot is."""
    seen = functional.pad(things[..., 0], (1, 0))
    places = functional.pad(things[..., _POSITION], (0, 0, 1, 0)) / seen.clamp(min=0.05)[..., None]
    squares = (places[:, :, :, None] - places[:, :, None]).square()
    rates = -0.5 * (METRES_A_UNIT / things.new_tensor(_REACHES)).square()
    others = (
        seen[..., None] * seen[:, :, None] * (1 - torch.eye(seen.shape[-1], device=seen.device))
    )
    nearness = (squares @ rates.T).clamp(min=-20).exp() * others[..., None]
    return nearness.transpose(-1, -2).flatten(2, 3)
