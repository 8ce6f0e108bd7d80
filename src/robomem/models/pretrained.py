"""Loading a Hugging Face model as data: no code comes with it, and no pickle is read."""

from typing import Any

from robomem.core.errors import InputError


def load_pretrained(kind: Any, name: str, **options: Any) -> Any:
    """Load the model `name`, a hub name or a folder, with an auto class of transformers.

    transformers has three ways to fetch compiled kernels from the hub and run them, none of which
    `trust_remote_code` covers: `use_kernels`, which is on by default; an attention implementation
    that the model's config names; and several methods of quantization.
    """
    from safetensors import SafetensorError
    from transformers import AutoConfig

    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        parts = (config, config.get_text_config())
        if any(getattr(part, "quantization_config", None) for part in parts):
            raise ValueError(
                "It is quantized, and running it would fetch code from the hub. Use the "
                "unquantized model, or serve this one and give its endpoint."
            )
        model, report = kind.from_pretrained(
            name,
            use_safetensors=True,
            trust_remote_code=False,
            use_kernels=False,
            attn_implementation="sdpa",
            output_loading_info=True,
            **options,
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(f"Cannot load the model {name!r}. {error}") from None
    # transformers fills missing tensors in at random. Encoders are often saved with no pooler.
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise InputError(
            f"The weights of {name!r} do not fit its config.json: {len(missing)} tensors are "
            f"missing, such as {missing[0]}."
        )
    return model
