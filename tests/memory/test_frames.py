"""A frame is read-only, and a memory recalls frames, tokens or text."""

import copy
import pickle

import numpy as np
import pytest
import torch
from memory.test_memories import Scripted, numbers, started

from robomem import Frame, InputError
from robomem.memory.building import memory_arguments
from robomem.memory.settings import MemorySettings

FIELDS = {"prompt": "go", "state": np.ones(3), "subtask": "wait", "sensors": {"force": np.ones(6)}}


def fed(memory, encoding=None, count=3, **settings):
    working = started(memory, strategy="a:b", **settings)
    for number in range(count):
        images = {"scene": np.ones((2, 2, 3), np.uint8)}
        working.add(number / 2, images, np.ones(4) if encoding is None else encoding, **FIELDS)
    return working


@pytest.mark.parametrize(
    "statement",
    [
        *(f"frame.{name} = 0" for name in [*FIELDS, "number", "seconds", "features", "in_window"]),
        *(f"frame.{name}[0] = 0" for name in ("features", "encoding", "state", "images['scene']")),
        "frame.sensors['force'][0] = 0",
        "frame.images['scene'] = 0",
        "frame.sensors['note'] = 0",
        "frame.note = 0",
        "frame.nominated += 1",
        "del frame.seconds",
        "object.__setattr__(frame, 'seconds', 0)",
    ],
)
def test_a_memory_cannot_write_to_a_frame(statement):
    frame = fed(Scripted(list)).memory.frames[-1]
    with pytest.raises((AttributeError, TypeError, ValueError)):
        exec(statement, {"frame": frame})


@pytest.mark.parametrize("encoding", [np.ones(4), torch.ones(4), {"tokens": [torch.ones(4)]}])
def test_what_a_memory_does_to_its_copies_never_reaches_the_reader(encoding):
    working = fed(Scripted(list), encoding)
    given, shown = working.memory.frames[-1], working.window[-1]

    def arrays(frame):
        inner = frame.encoding["tokens"][0] if isinstance(encoding, dict) else frame.encoding
        return [inner, frame.state, frame.images["scene"], frame.sensors["force"]]

    for array in arrays(given):
        if isinstance(array, np.ndarray):
            array.setflags(write=True)
        array[:] = 0
    assert all((array == 1).all() for array in arrays(shown) + arrays(given))


def test_a_frame_does_not_follow_a_reused_buffer_and_can_be_copied():
    buffer = np.ones((2, 2, 3), np.uint8)
    frame = Frame(0, 0.0, {"scene": buffer}, buffer, state=buffer[0, 0])
    buffer[:] = 0
    for one in (frame, copy.deepcopy(frame), pickle.loads(pickle.dumps(frame))):
        assert (one.images["scene"].sum(), one.features.sum(), one.state.sum()) == (12, 12, 3)


def test_a_reader_nominates_and_its_memory_sees_that():
    working = fed(Scripted(list))
    working.window[-1].nominated += True
    assert working.memory.frames[-1].nominated == 1
    for count in (0, "a note", 2.5):
        with pytest.raises(AttributeError, match="only rises"):
            working.window[-1].nominated = count


@pytest.mark.parametrize("recalled", ["left", "", np.ones((2, 5)), torch.ones(0, 5)])
def test_tokens_and_text_come_beside_the_window(recalled):
    context = fed(Scripted(lambda frames: recalled), window=2).context("")
    assert numbers(context["frames"]) == [1, 2]
    assert np.array_equal(context["memory"], recalled)
    assert isinstance(recalled, str) or context["memory"] is not recalled


@pytest.mark.parametrize(
    ("recalled", "capacity", "message"),
    [
        (np.ones(5), 8, r"shape \(5,\). Tokens have"),
        (torch.full((1, 2), torch.nan), 8, "NaN"),
        (np.array([["a"]]), 8, "Tokens are numbers"),
        ([np.ones(5)], 8, "Stack tokens"),
        (["left"], 8, "join text"),
        ("left", 0, "Its capacity is 0"),
        (np.ones((1, 5)), 0, "Its capacity is 0"),
    ],
)
def test_misshapen_tokens_and_text_are_named(recalled, capacity, message):
    with pytest.raises(InputError, match=message):
        fed(Scripted(lambda frames: recalled), capacity=capacity).context("")


class Latents(torch.nn.Module):
    def __init__(self, features):
        super().__init__()
        self.cell = torch.nn.GRUCell(features, 8)

    def reset(self):
        self.state = self.cell.weight_hh.new_zeros(8)

    def add(self, frame):
        self.state = self.cell(frame.features, self.state)

    def recall(self, prompt):
        return self.state.view(2, 4)


def test_a_replay_matches_a_plain_loop_and_its_gradient_reaches_the_first_frame():
    memory, features = Latents(4).double(), torch.randn(6, 4, requires_grad=True)
    moments = ({"seconds": at / 2, "encoding": row} for at, row in enumerate(features))
    *_, last = started(memory, strategy="a:b").replay(moments)
    state = torch.zeros(8).double()
    for row in features:
        state = memory.cell(row.double(), state)
    assert torch.equal(last["memory"].ravel(), state)
    last["memory"].sum().backward()
    assert features.grad[0].abs().sum() > 0


def test_a_copy_of_a_working_memory_goes_on_by_itself():
    working = fed(Scripted(lambda frames: frames[:1]), window=2)
    twin = copy.deepcopy(working)
    twin.add(2.0)
    assert (numbers(twin.recall("")), twin.frames_held, working.frames_held) == ([0], 4, 3)
    assert [frame.in_window for frame in working.window] == [True, True]


@pytest.mark.parametrize(
    ("factory", "given"),
    [
        (lambda: (), ()),
        (lambda features, capacity: (features, capacity), (12, 3)),
        (lambda features: (features,), (12,)),
        (lambda size, features=None: (size, features), (3, 12)),
        (lambda threshold=0.5: (threshold,), (0.5,)),
    ],
)
def test_a_memory_is_given_the_arguments_that_it_names(factory, given):
    settings = MemorySettings(strategy="a:b", capacity=3)
    arguments, keywords = memory_arguments(factory, settings, lambda: 12)
    assert factory(*arguments, **keywords) == given


def test_a_memory_that_needs_features_is_refused_without_them():
    with pytest.raises(InputError, match="frames will have none"):
        memory_arguments(Latents, MemorySettings(strategy="a:b"), lambda: None)
