"""Messages as a model's input tensors.

transformers' combined processors need torchvision for video, so this joins a tokenizer and a PIL
image processor itself.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import PIL.Image

from robomem.core.chat import Message
from robomem.core.errors import InputError

Tensors = dict[str, Any]


class Family(NamedTuple):
    image_processor: str  # its class in transformers
    # From the config, the processor and the images: their tensors, and each one's prompt text.
    encode_images: Callable[[Any, Any, list[PIL.Image.Image]], tuple[Tensors, list[str]]]
    marks_image_tokens: bool  # for position ids that follow an image's rows and columns


def _smolvlm_images(
    config: Any, processor: Any, images: list[PIL.Image.Image]
) -> tuple[Tensors, list[str]]:
    # Splitting would enlarge each image to 17 tiles, which show no more than the one.
    tensors = processor([images], do_image_splitting=False, return_tensors="pt")
    side = processor.max_image_size["longest_edge"] // config.vision_config.patch_size
    tokens = "<image>" * (side // config.scale_factor) ** 2
    text = f"<fake_token_around_image><global-img>{tokens}<fake_token_around_image>"
    return dict(tensors), [text] * len(images)


def _qwen_images(
    config: Any, processor: Any, images: list[PIL.Image.Image]
) -> tuple[Tensors, list[str]]:
    tensors = processor(images, return_tensors="pt")
    counts = tensors["image_grid_thw"].prod(dim=1) // config.vision_config.spatial_merge_size**2
    return dict(tensors), ["<|image_pad|>" * count for count in counts.tolist()]


_QWEN = Family("Qwen2VLImageProcessorPil", _qwen_images, marks_image_tokens=True)
FAMILIES = {
    "smolvlm": Family("SmolVLMImageProcessorPil", _smolvlm_images, marks_image_tokens=False),
    "qwen2_5_vl": _QWEN,
    "qwen3_vl": _QWEN,
}


class VlmInputs:
    def __init__(self, config: Any, tokenizer: Any, image_processor: Any) -> None:
        self._config, self._tokenizer, self._image_processor = config, tokenizer, image_processor
        self._family = FAMILIES[config.model_type]
        self._placeholder: str = tokenizer.convert_ids_to_tokens(config.image_token_id)
        if not tokenizer.chat_template:
            raise InputError("Its tokenizer has no chat template. Use an instruction-tuned model.")

    def encode(self, messages: Sequence[Message]) -> Tensors:
        """A batch of one conversation, ending where the assistant's reply begins."""
        parts = [part for message in messages for part in message.parts]
        images = [PIL.Image.fromarray(part) for part in parts if not isinstance(part, str)]
        prompt = self._tokenizer.apply_chat_template(
            [self._templated(message) for message in messages],
            add_generation_prompt=True,
            tokenize=False,
        )
        first, *rest = prompt.split(self._placeholder)
        if len(rest) != len(images):
            raise InputError(
                f"The model's chat template left {len(rest)} places for {len(images)} images."
            )
        tensors: Tensors = {}
        if images:
            tensors, texts = self._family.encode_images(self._config, self._image_processor, images)
            prompt = first + "".join(text + after for text, after in zip(texts, rest, strict=True))
        tokens = self._tokenizer(prompt, add_special_tokens=False, return_tensors="pt")
        tensors |= {key: tokens[key] for key in ("input_ids", "attention_mask")}
        if self._family.marks_image_tokens:
            is_image = tokens["input_ids"] == self._config.image_token_id
            tensors["mm_token_type_ids"] = is_image.int()
        return tensors

    def _templated(self, message: Message) -> dict[str, Any]:
        content = [
            {"type": "text", "text": part.replace(self._placeholder, " ")}
            if isinstance(part, str)
            else {"type": "image"}
            for part in message.parts
        ]
        return {"role": message.role, "content": content}
