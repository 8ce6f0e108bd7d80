"""The real transformers classes at a tiny size, with random weights. Nothing is downloaded."""

import numpy as np
import pytest

from robomem.core.chat import Message
from robomem.core.errors import InputError
from robomem.models.local_vlm import LocalVlm

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

SPECIAL = ["<image>", "<fake_token_around_image>", "<global-img>", "<|image_pad|>", "<|v|>"]
WORDS = [*SPECIAL, "?", "user", "assistant", *(f"w{number}" for number in range(120))]
TEMPLATE = (
    "{% for message in messages %}{{ message.role }} {% for part in message.content %}"
    "{{ part.text if part.type == 'text' else 'IMAGE' }} {% endfor %}{% endfor %}assistant"
)
TEXT = {
    "vocab_size": len(WORDS),
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "max_position_embeddings": 64,
    "initializer_range": 0.5,
    "pad_token_id": None,
    "bos_token_id": None,
    "eos_token_id": None,
}
QWEN_TEXT = {**TEXT, "rope_parameters": {"rope_type": "default", "mrope_section": [2, 3, 3]}}
QWEN_VISION = {"depth": 1, "hidden_size": 16, "num_heads": 2, "out_hidden_size": 32}


def smolvlm():
    vision = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 32}
    config = transformers.SmolVLMConfig(
        text_config={**TEXT, "model_type": "llama"},
        vision_config={**vision, "patch_size": 8},
        image_token_id=0,
        pad_token_id=None,
    )
    sizes = {"size": {"longest_edge": 128}, "max_image_size": {"longest_edge": 32}}
    return config, transformers.SmolVLMImageProcessorPil(**sizes), "<image>"


def qwen(config_class, **vision):
    config = config_class(
        text_config=QWEN_TEXT,
        vision_config={**QWEN_VISION, "intermediate_size": 16, "patch_size": 14, **vision},
        image_token_id=3,
        vision_start_token_id=4,
    )
    return config, transformers.Qwen2VLImageProcessorPil(), "<|v|><|image_pad|>"


BUILDERS = {
    "smolvlm": smolvlm,
    "qwen2_5_vl": lambda: qwen(transformers.Qwen2_5_VLConfig),
    "qwen3_vl": lambda: qwen(transformers.Qwen3VLConfig, deepstack_visual_indexes=[0]),
}


@pytest.fixture(scope="module", params=BUILDERS)
def folder(request, tmp_path_factory):
    path = tmp_path_factory.mktemp(request.param)
    config, image_processor, image_text = BUILDERS[request.param]()
    vocabulary = {word: index for index, word in enumerate(WORDS)}
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, unk_token="?"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    words.add_special_tokens(SPECIAL)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words)
    tokenizer.chat_template = TEMPLATE.replace("IMAGE", image_text)
    torch.manual_seed(0)
    model = transformers.AutoModelForImageTextToText.from_config(config)
    for part in (model, tokenizer, image_processor):
        part.save_pretrained(path)
    return str(path)


def about(*seeds):
    images = [np.random.default_rng(seed).integers(0, 256, (56, 56, 3), np.uint8) for seed in seeds]
    return [Message("user", [*images, "w1 w2"])]


def test_replies_repeat_and_depend_on_the_images(folder):
    model = LocalVlm(folder, max_tokens=8)
    first, again, *others = (
        model.reply(about(*seeds)) for seeds in [(0, 1), (0, 1), (0,), (), (2, 3)]
    )
    assert 0 < len(first.split()) <= 8
    assert first == again
    assert first not in others


def test_text_cannot_pose_as_an_image(folder):
    messages = [*about(0), Message("user", ["<image> <|image_pad|>"])]
    assert LocalVlm(folder, max_tokens=4).reply(messages)


def test_a_prompt_that_outgrows_the_context_is_refused(folder):
    with pytest.raises(InputError, match="context of 64"):
        LocalVlm(folder, max_tokens=60).reply(about(0))


def test_what_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(InputError, match="device 'abacus'"):
        LocalVlm(str(tmp_path), device="abacus")
    with pytest.raises(InputError, match="Cannot load the model"):
        LocalVlm(str(tmp_path))
    transformers.GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="Choose from: smolvlm, qwen2_5_vl, qwen3_vl"):
        LocalVlm(str(tmp_path))
