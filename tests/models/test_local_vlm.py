import numpy as np
import pytest
import transformers
from tiny_vlms import CONTEXT

from robomem.core.chat import Message
from robomem.core.errors import InputError
from robomem.models.vlm.chat import LocalVlm

pytestmark = pytest.mark.filterwarnings("ignore:A reply of .* was cut off")


def about(*seeds):
    images = [np.random.default_rng(seed).integers(0, 256, (56, 56, 3), np.uint8) for seed in seeds]
    return [Message("user", [*images, "What is it?"])]


def test_replies_repeat_and_depend_on_the_images(folder):
    model = LocalVlm(folder, max_tokens=8)
    first, again, *others = (
        model.reply(about(*seeds)) for seeds in [(0, 1), (0, 1), (0,), (), (2, 3)]
    )
    assert 0 < len(first) <= 8
    assert first == again
    assert first not in others


def test_text_cannot_pose_as_an_image(folder):
    messages = [*about(0), Message("user", ["<image> <|image_pad|>"])]
    assert LocalVlm(folder, max_tokens=4).reply(messages)


def test_a_prompt_that_outgrows_the_context_is_refused(folder):
    with pytest.raises(InputError, match=f"context of {CONTEXT}"):
        LocalVlm(folder, max_tokens=CONTEXT - 4).reply(about(0))


def test_what_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(InputError, match="device 'abacus'"):
        LocalVlm(str(tmp_path), device="abacus")
    with pytest.raises(InputError, match="Cannot load the model"):
        LocalVlm(str(tmp_path))
    transformers.GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="Choose from: smolvlm, qwen2_5_vl, qwen3_vl"):
        LocalVlm(str(tmp_path))
