"""The compact planner's parts, with random weights."""

import colorsys

import numpy as np
import pytest
import torch

from robomem.core.planning import Context
from robomem.memory.settings import MemorySettings
from robomem.migrations.planners.calls import Call
from robomem.migrations.planners.description import PROPERTIES, Architecture, PlannerDescription
from robomem.migrations.planners.format_1.encoder import count_colours
from robomem.migrations.planners.lexicon import (
    Lexicon,
    find_mentions,
    parse_subtask,
    stated_seconds,
)
from robomem.migrations.planners.planner import CompactPlanner
from robomem.migrations.planners.recurrent import RecurrentPlanner
from robomem.models.encoders.english import english

NAMES, SCENE = ("butter", "cream cheese", "left mat", "mat", "tray"), 4
LEXICON = Lexicon(
    names=NAMES,
    items=NAMES[:2],
    templates=("pick <thing>", "place <thing> on <target>", "rest", "wipe the sink"),
    words=("move", "mat"),
)


def planner_of(lexicon=LEXICON, **changes):
    torch.manual_seed(0)
    description = PlannerDescription(
        recipe="test",
        memory=MemorySettings(strategy="short"),
        architecture=Architecture(image_size=16, channels=4, features=SCENE, width=16, layers=2),
        cameras=("scene",),
        camera_sets=(("scene",),),
        lexicon=lexicon,
        **changes,
    )
    return CompactPlanner(description).eval()


def call_of(prompt, frames, seed=0):
    size = SCENE + len(NAMES) * len(PROPERTIES)
    features = np.random.default_rng(seed).random((frames, size), np.float32)
    return Call([prompt] * frames, features, np.arange(frames, dtype=np.float32)[::-1] * 3)


@pytest.mark.parametrize(
    "text", ["pour milk over left mug 2nd", "pick cup from left spot with left arm", "look in bin"]
)
def test_a_subtask_is_a_template_and_names(text):
    parsed = parse_subtask(text)
    assert str(parsed) == text
    assert not any(name in parsed.template for name in parsed.names if name)


def test_other_labels_stay_whole():
    for text in ("Pick the Butter", "把杯子放下", "wipe the sink"):
        assert parse_subtask(text) == (text, ("", ""))


def test_new_pairings_can_be_said_and_new_words_cannot():
    sayable = ["place cream cheese on left mat", "pick butter with left arm", "wipe the sink"]
    assert all(map(LEXICON.can_say, sayable))
    assert not any(map(LEXICON.can_say, ["pick tea", "open tray", "wipe the floor"]))


def test_the_longest_name_is_the_one_mentioned():
    words = [
        "put",
        "the",
        "cream",
        "cheese",
        "on",
        "the",
        "left",
        "mat",
        "and",
        "not",
        "the",
        "other",
        "mat",
    ]
    found = [tuple(one) for one in find_mentions(words, NAMES)]
    assert found == [("cream cheese", 2, 4), ("left mat", 6, 8), ("mat", 12, 13)]


def test_a_duration_is_read_from_digits():
    texts = ["Step 1: wait 91 seconds.", "A 2-minute egg.", "Rest for a second."]
    assert list(map(stated_seconds, texts)) == [91, 120, 0]


def test_english_vectors_put_synonyms_together():
    rows, table = english()

    def likeness(first, second):
        return torch.cosine_similarity(table[rows[first]], table[rows[second]], 0)

    assert likeness("shut", "close") > likeness("shut", "pour") + 0.2
    assert likeness("lit", "illuminated") > likeness("lit", "empty") + 0.2


def test_swapping_two_items_everywhere_swaps_the_answer():
    network = planner_of(
        lexicon=LEXICON.model_copy(update={"templates": ("pick <thing>",)})
    ).network
    call = call_of("Move the butter, then the cream cheese.", 5)
    things = call.features[:, SCENE:].reshape(5, len(NAMES), -1)[:, [1, 0, 2, 3, 4]]
    swapped = call._replace(
        prompts=["Move the cream cheese, then the butter."] * 5,
        features=np.hstack([call.features[:, :SCENE], things.reshape(5, -1)]),
    )
    offered = ("pick butter", "pick cream cheese")
    with torch.inference_mode():
        replies = {network.reply(network([one]), offered) for one in (call, swapped)}
    assert replies == set(offered)


def test_a_frame_knows_no_later_one():
    network, call = planner_of().network, call_of("Wait 4 seconds.", 7)
    call.features[:, SCENE :: len(PROPERTIES)] = 1
    before = network([call]).hidden[0]
    for changed in range(1, 7):
        other = call.features.copy()
        other[changed] += 1
        after = network([call._replace(features=other)]).hidden[0]
        assert torch.equal(before[:changed], after[:changed])
        assert not torch.allclose(before[changed], after[changed])


def test_a_reader_is_told_ages_and_not_the_time_since_the_start():
    network, call = planner_of().network, call_of("Move the butter.", 3)

    def hidden(*ages):
        return network([call._replace(ages=np.float32(ages))]).hidden

    assert not torch.allclose(hidden(3, 0.5, 0), hidden(1, 0.5, 0))
    torch.testing.assert_close(hidden(3600, 0.5, 0), hidden(240, 0.5, 0))


@pytest.mark.parametrize(
    ("prompt", "passes"), [("Move the butter.", 3), ("Move the butter in 90 seconds.", 5)]
)
def test_a_still_scene_is_read_again_only_if_its_ages_can_matter(prompt, passes):
    planner, outputs = planner_of(), []
    images = np.random.default_rng(0).integers(256, size=(2, 16, 16, 3), dtype=np.uint8)
    old, new = (planner.encode({"scene": image}) for image in images)
    hook = planner.network.register_forward_hook(lambda *given: outputs.append(given[-1].hidden))
    for age in (5, 6, 70, 71, 3600):
        planner.plan(prompt, Context([old], [new, new], ages=[age, 0.5, 0]))
    hook.remove()
    assert len(outputs) == passes
    features = np.stack([old.vector, new.vector, new.vector])
    exact = planner.network([Call([prompt] * 3, features, np.float32([3600, 0.5, 0]))]).hidden
    torch.testing.assert_close(outputs[-1], exact.detach(), atol=1e-3, rtol=0)


def test_a_recurrent_planner_frame_by_frame_is_its_network_over_the_episode():
    model = planner_of(recurrent=True)
    planner, random = RecurrentPlanner(model), np.random.default_rng(0)
    images = random.integers(256, size=(6, 16, 16, 3), dtype=np.uint8)
    prompts = ["Move the butter."] * 3 + ["Now move the cream cheese."] * 3
    planner.reset()
    for image, prompt in zip(images, prompts, strict=True):
        planner.observe({"observation/image": image, "prompt": prompt})
    ages = np.arange(6, dtype=np.float32)[::-1] / 2
    whole = model.network([Call(prompts, model.encode_batch({"scene": images}), ages)])
    torch.testing.assert_close(planner._reading.hidden[0, -1], whole.hidden[0, -1])


def test_format_1_counts_colours_by_hue_and_not_greys():
    hues = [0, 2, 4, 8, 9, 11]
    colours = [colorsys.hsv_to_rgb(hue / 12, 0.9, 0.8) for hue in hues] + [(0.95,) * 3]
    image = np.full((16, 16, 3), 110, np.uint8)
    expected = np.zeros(13)
    for row, (column, colour) in enumerate(zip([*hues, 12], colours, strict=True)):
        image[2 * row : 2 * row + 2, : 2 * row + 2] = 255 * np.array(colour)
        expected[column] = row + 1  # every second pixel, each way
    counts = (count_colours(torch.from_numpy(image)) + 1).expm1()
    np.testing.assert_allclose(counts, expected, atol=1e-4)
