import colorsys

import numpy as np
import torch

from robomem.models.compact.vision_encoder import count_colours
from robomem.models.text_encoder import TextEncoder, split_words, telling_phrases


def test_colours_are_counted_by_hue_and_greys_are_not():
    hues = [0, 2, 4, 8, 9, 11]
    colours = [colorsys.hsv_to_rgb(hue / 12, 0.9, 0.8) for hue in hues] + [(0.95,) * 3]
    image = np.full((16, 16, 3), 110, np.uint8)
    expected = np.zeros(13)
    for row, (column, colour) in enumerate(zip([*hues, 12], colours, strict=True)):
        image[2 * row : 2 * row + 2, : 2 * row + 2] = 255 * np.array(colour)
        expected[column] = row + 1  # every second pixel, each way
    counts = (count_colours(torch.from_numpy(image)) + 1).expm1()
    np.testing.assert_allclose(counts, expected, atol=1e-4)


def test_phrases_tell_apart_instructions_of_the_same_words():
    texts = [
        f"Put peanuts in the {one} bowl, and beans in the {other} bowl."
        for one, other in (("green", "blue"), ("blue", "green"))
    ]
    phrases = telling_phrases(texts, 4)
    assert phrases == ["blue bowl and", "green bowl and"]
    encoder = TextEncoder([*dict.fromkeys(split_words(texts[0])), *phrases], 8)
    encoder.weigh_words(texts)
    first, second = encoder(texts)
    assert not torch.allclose(first, second)
    assert telling_phrases(texts, 1) == []
