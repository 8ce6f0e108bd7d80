"""Training in bfloat16, on the processors that are faster in it."""

from contextlib import AbstractContextManager

import torch


def fastest_precision(device: torch.device) -> AbstractContextManager[None]:
    """Within it, products are taken in bfloat16 if the device has instructions for that."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.autocast(device.type, torch.bfloat16, enabled=is_native)
