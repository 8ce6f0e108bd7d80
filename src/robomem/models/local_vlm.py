"""A Hugging Face vision-language model that runs in this process."""

from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from robomem.core.chat import Message
from robomem.core.errors import InputError, RobomemError, unknown_choice
from robomem.models.vlm_inputs import FAMILIES, VlmInputs


class LocalVlm:
    """A `ChatModel` from a hub name or a folder. Replies are greedy, so they repeat."""

    def __init__(self, name: str, device: str = "cpu", max_tokens: int = 256) -> None:
        torch, transformers = _import_extra("torch"), _import_extra("transformers")
        try:
            torch.empty(0, device=device)
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"The device {device!r} cannot be used: {error}") from None
        try:
            # A checkpoint is data: none of its code is run, and no pickle is read.
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            if config.model_type not in FAMILIES:
                raise unknown_choice("kind of model", config.model_type, FAMILIES)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            processor = getattr(transformers, FAMILIES[config.model_type].image_processor)
            self._inputs = VlmInputs(config, self._tokenizer, processor.from_pretrained(name))
            self._model = transformers.AutoModelForImageTextToText.from_pretrained(
                name,
                dtype=torch.float32 if device == "cpu" else "auto",
                use_safetensors=True,
                trust_remote_code=False,
            ).to(device)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot load the model {name!r}. {error}") from None
        self._max_tokens = max_tokens
        self._context_tokens: int = config.get_text_config().max_position_embeddings

    def reply(self, messages: Sequence[Message]) -> str:
        inputs = self._inputs.encode(messages)
        length = inputs["input_ids"].shape[1]
        if length + self._max_tokens > self._context_tokens:
            raise InputError(
                f"A prompt of {length} tokens and a reply of {self._max_tokens} outgrow the "
                f"model's context of {self._context_tokens}."
            )
        tokens = self._model.generate(
            **{key: value.to(self._model.device) for key, value in inputs.items()},
            max_new_tokens=self._max_tokens,
            do_sample=False,
        )
        return self._tokenizer.decode(tokens[0, length:], skip_special_tokens=True).strip()


def _import_extra(package: str) -> ModuleType:
    try:
        return import_module(package)
    except ModuleNotFoundError as error:
        raise RobomemError(
            f"A local model needs {error.name}, which comes with the vlm extra. In the robomem "
            'folder, run: pip install ".[vlm]"'
        ) from None
