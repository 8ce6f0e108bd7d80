"""The targets that labels give, and the calls that playing them through a memory gives."""

from collections import Counter
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
import torch

from robomem.memory.settings import MemorySettings
from robomem.memory.subtask_rules import find_segments
from robomem.models.description import StackDescription
from robomem.models.forecast import AGAIN, LATER, NOW, SOON, forecast_targets
from robomem.models.grammar import Grammar
from robomem.models.memories import BUILT_IN
from robomem.models.readers import counting
from robomem.training.losses import prediction_error
from robomem.training.stack import replay
from robomem.training.stack.batches import draw
from robomem.training.stack.hindsight import hindsight_of
from robomem.training.stack.pauses import moving_steps, without_pauses
from robomem.training.stack.replay import Replayer
from robomem.training.stack.sequences import FrameSequence, balanced_folds
from robomem.training.stack.variations import Variation

SUBTASKS, FEATURES = ("open", "pick", "shut"), 12


def sequence_of(lengths, keyframes=()):
    stages = np.repeat(np.arange(len(lengths)), lengths)
    steps, always = np.arange(len(stages)), np.ones(len(stages), bool)
    spellings = [[stage] for stage in range(len(lengths))]
    return FrameSequence(
        source=None,
        fold=0,
        steps=steps,
        seconds=steps / 2,
        is_regular=always,
        is_waiting=~always,
        states=np.zeros((len(steps), 0), np.float32),
        prompts=("Go.",) * len(steps),
        sensors={},
        stages=stages,
        spellings=spellings,
        targets=forecast_targets(spellings, len(SUBTASKS)),
        is_labelled=always,
        is_keyframe=np.isin(steps, keyframes),
    )


def faultless(sequence):
    marks, stages, never = sequence.is_keyframe, sequence.stages, np.zeros(len(sequence))
    return Variation(
        sequence, sequence.steps, stages, never, marks, marks, stages, sequence.weights
    )


def replayer_of(strategy, sequence):
    settings = MemorySettings(strategy="short").changed({"strategy": strategy})
    if strategy in BUILT_IN:
        module, name = BUILT_IN[strategy].split(":")
        given = {"gru": [FEATURES], "sums": [FEATURES], "subtasks": []}.get(strategy, [3, FEATURES])
        memory = getattr(import_module(module), name)(*given)
    else:
        memory = settings.built_in_memory()
    fields = {
        "cameras": ["scene"],
        "image_size": 16,
        "recalls": "tokens",
        "state_size": 0,
        "grammar": Grammar.of(SUBTASKS),
    }
    features = np.random.default_rng(0).random((len(sequence), FEATURES), np.float32)
    return Replayer(
        memory, StackDescription(recipe="", memory=settings, **fields), {sequence: features}
    )


def test_a_forecast_is_the_present_phrases_the_next_ones_those_that_remain_and_their_partners():
    labels = ["pick tea", "place tea on mat", "pick tea", "place tea in bin"]
    grammar = Grammar.of([*labels, "pick jam"])
    requested = [[], [], [], [grammar.names.index("jam")]]
    targets = forecast_targets([*map(grammar.spell, labels)], len(grammar.phrases), requested)

    def row(stage, number):
        pairs = zip(grammar.phrases, targets[stage, number].tolist(), strict=True)
        return {phrase: round(chance, 2) for phrase, chance in pairs if chance}

    pick, on, into = "pick <name>", "place <name> on <name>", "place <name> in <name>"
    assert row(0, NOW) == {"tea": 1, pick: 1}
    assert row(0, SOON) == {"tea": 1, "mat": 1, on: 1, pick: 0.6, "bin": 0.36, into: 0.36}
    assert row(2, LATER).keys() == {"tea", "bin", "jam", pick, into}
    assert (row(0, AGAIN).keys(), row(2, AGAIN).keys()) == ({"mat", "bin", pick}, {"bin"})


def test_hindsight_needs_the_last_sight_of_what_comes_true_and_calls_the_rest_lures():
    sequence = sequence_of([20, 20])
    forecasts = np.zeros((40, 4, 3))
    forecasts[3:7, LATER, 1] = 0.9  # "pick" does come
    forecasts[10:13, LATER, 2] = 0.9  # "shut" never does
    forecasts[:, LATER, 0] = 0.9  # what stays in sight needs no memory
    needed, is_lure = hindsight_of(sequence, forecasts.reshape(40, -1))
    assert (np.flatnonzero(needed).tolist(), np.flatnonzero(is_lure).tolist()) == ([6], [12])


def test_in_a_wait_the_right_place_with_the_wrong_thing_is_a_lure():
    sequence = sequence_of([100, 20])
    forecasts = np.full((120, 4, 3), 0.1)
    forecasts[3:7, LATER, 1] = 0.9  # as before, "pick" comes and "shut" does not
    forecasts[50:54, LATER, 1:] = 0.5, 0.98
    acting = hindsight_of(sequence, forecasts.reshape(120, -1))
    waiting = replace(sequence, is_waiting=sequence.stages == 0)
    needed, is_lure = hindsight_of(waiting, forecasts.reshape(120, -1))
    assert np.flatnonzero(acting.needed).tolist() == [6, 53]
    assert (np.flatnonzero(needed).tolist(), np.flatnonzero(is_lure).tolist()) == ([6], [53])


def test_calls_that_the_reader_gets_wrong_are_drawn_more_often():
    sequence = sequence_of([30, 30, 30])
    replayer = replayer_of("none", sequence)
    examples = replayer.play(faultless(sequence), set(range(0, 90, 2)))[0]
    assert examples[30].part is None  # its label could as well be the one before
    losses = torch.tensor([float(frame == 62) for frame in examples])
    for _ in range(20):
        replayer.difficulty.note([one.part for one in examples.values()], losses)
    drawn = Counter()
    for variation, calls in draw(replayer, [sequence], 100, 4000, np.random.default_rng(0)):
        drawn.update(variation.stages[calls][variation.is_opening[calls]].tolist())
    assert drawn[2] / drawn[1] == pytest.approx(11, rel=0.25)  # the odds 1.1 against 0.1


def test_a_token_is_told_how_many_of_a_kind_come_before_and_after_it():
    counter = counting.Counter(16)
    with torch.no_grad():  # the first kind is that of tokens whose first number is 1
        counter.kinds.weight.zero_()[0, 0], counter.kinds.bias[:] = 40, -20
        counter.out.weight[:], counter.out.bias[:] = torch.eye(16), 0
    hidden = torch.zeros(1, 6, 16)
    hidden[0, [1, 2, 4, 5], 0] = 1
    told = (counter(hidden, torch.arange(6)[None] < 5) - hidden)[0, :5]  # the last is padding
    before, after = -(told[:, [8, 12]].T / 2).log()
    assert before.tolist() == pytest.approx([0, 0, 1, 2, 2], abs=1e-4)
    assert after.tolist() == pytest.approx([3, 2, 1, 1, 0], abs=1e-4)


def test_a_pause_goes_to_the_next_subtask_but_a_hold_and_a_wait_stay():
    def episode(pause):
        parts = [("wait", 0, 50), ("pick", 30, pause), ("pour", 30, 20 + pause), ("place", 30, 9)]
        moves = np.concatenate([[1.0] * moving + [0.0] * still for _, moving, still in parts])
        labels = [label for label, moving, still in parts for _ in range(moving + still)]
        return find_segments(labels), (moves.cumsum() - moves)[:, None]

    segments, states = zip(*map(episode, [1, 1, 1, 15]), strict=True)
    *unpaused, paused = without_pauses(segments, moving_steps(states))
    assert unpaused == list(segments[:3])
    assert [start for _, start, _ in paused] == [0, 50, 50 + 30 + 1, 50 + 45 + 50 + 1]


def test_each_fold_gets_every_variant_although_they_were_collected_in_turn():
    plans = [["pick", "left"], ["pick", "right"], ["a", "b"], ["b", "a"]] * 4
    folds = balanced_folds(plans, 2)
    assert [sorted(folds[variant::4]) for variant in range(4)] == [[0, 0, 1, 1]] * 4


def test_a_call_shows_the_keyframes_that_memers_filter_keeps_and_then_the_window():
    sequence = sequence_of([10, 10, 12], keyframes=[0, 9, 10, 19, 20, 28])
    replayer = replayer_of("memer", sequence)
    (example,) = replayer.play(faultless(sequence), {31})[0].values()
    shown = [0, 10, 20, *range(24, 32)]  # 10 is in four windows that are called on, and 9 in three
    np.testing.assert_array_equal(example.call.features, replayer.features[sequence][shown])
    np.testing.assert_array_equal(example.call.ages, (31 - np.array(shown)) / 2)
    assert example.is_keyframe.nonzero()[0].tolist() == [28 - 24]
    assert example.spelling == [2]


def test_a_text_memory_never_holds_the_reply_that_is_being_learnt():
    sequence = sequence_of([4, 4, 4])
    examples, _ = replayer_of("subtasks", sequence).play(faultless(sequence), {0, 4, 6})
    assert [examples[frame].call.memory for frame in (0, 4, 6)] == ["", "open", "open\npick"]


def test_variations_stall_under_the_new_label_and_keep_the_order():
    sequence, random = sequence_of([9, 9, 9], keyframes=[9]), np.random.default_rng(0)
    variations = [replayer_of("none", sequence).vary(sequence, random) for _ in range(200)]
    assert max((variation.rows == 9).sum() for variation in variations) >= 10
    for variation in variations:
        assert (np.diff(variation.rows) >= 0).all()
        assert (np.diff(variation.stages) >= 0).all()
        assert (variation.stages >= variation.rows // 9).all()
        assert (variation.stages <= (variation.rows + 3) // 9).all()
        assert variation.is_keyframe.sum() == 1


@pytest.mark.parametrize("strategy", ["gru", "fast-weights", "sums", "compressed", "retrieval"])
def test_chunks_and_unroll_give_the_gradient_of_the_whole_episode(strategy, monkeypatch):
    sequence = sequence_of([20, 20, 20])
    replayer, variation = replayer_of(strategy, sequence), faultless(sequence)
    replayer.memory.eval()

    def gradient_and_saved(play):
        saved = []
        with torch.autograd.graph.saved_tensors_hooks(lambda x: saved.append(x) or x, lambda x: x):
            tokens = play().call.memory
        return torch.autograd.grad(tokens.sin().sum(), [*replayer.memory.parameters()]), len(saved)

    whole, saved = gradient_and_saved(lambda: replayer.play(variation, {59})[0][59])
    unrolled, _ = gradient_and_saved(lambda: replayer.unroll([variation], [[59]])[0])
    monkeypatch.setattr(replay, "CHUNK_FRAMES", 16)
    chunked, saved_in_chunks = gradient_and_saved(lambda: replayer.play(variation, {59})[0][59])
    torch.testing.assert_close(chunked, whole, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(unrolled, whole, atol=1e-3, rtol=1e-3)
    assert saved_in_chunks < saved / 20

    def before_a_short_episode():
        example = replayer.play(variation, {59})[0][59]
        monkeypatch.setattr(replay, "CHUNK_FRAMES", len(variation))
        replayer.play(variation, {59})
        return example

    torch.testing.assert_close(gradient_and_saved(before_a_short_episode)[0], chunked)


def test_predimems_loss_is_the_papers():
    predicted, actual = torch.tensor([[[3.0, 0.0]]]), torch.tensor([[[3.0, 4.0]]])
    assert prediction_error(predicted, actual).item() == pytest.approx(16 / 2 + 1 - 9 / 15)
