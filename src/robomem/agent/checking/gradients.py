"""Whether training could reach every weight of a memory that is a `torch.nn.Module`."""

import sys
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from robomem.core.errors import InputError
from robomem.core.frame import Frame
from robomem.core.tensors import evaluating, is_tensor
from robomem.memory.building import own_loss
from robomem.memory.working_memory import MEMORY_KEY, WorkingMemory

_REPEATS = 4  # of the frames, for weights that come into use only once a memory is full
_CAUSES = "detach(), no_grad(), .item(), .numpy(), argmax or a new torch.tensor(...) on the way"


def check_gradients(working: WorkingMemory, frames: Sequence[Frame], name: str) -> None:
    """Train a copy of the memory on these frames, for two episodes and with no update.

    Raises:
        InputError: A gradient never arrives, or cannot be computed.
    """
    torch = sys.modules["torch"]
    memory: Any = deepcopy(working.memory)
    weights = {key: one for key, one in memory.named_parameters() if one.requires_grad}
    if not weights:
        return
    working = WorkingMemory(memory.train(), working.settings)
    with torch.enable_grad():
        for episode in (frames, [*frames] * _REPEATS):
            inputs, tokens = _replay(working, episode)
            loss = _loss(memory, tokens, len(episode), name)
            through_time = _gradients(_weighted_sum(tokens[-1:]), inputs, name, keep_graph=True)
            gradients = _gradients(loss, [*weights.values()], name)
    if not any(one is not None and one.any() for one in gradients):
        raise InputError(f"No gradient reaches any weight of {name}. Look for {_CAUSES}.")
    if unreached := [key for key, one in zip(weights, gradients, strict=True) if one is None]:
        raise InputError(
            f"No gradient reaches these weights of {name}: {', '.join(unreached):.300}. Look for "
            f"{_CAUSES}, or freeze them with requires_grad_(False)."
        )
    is_reached = [one is not None for one in through_time]
    if is_reached[-1:] == [True] and not any(is_reached[:-1]) and _remembers(working, frames):
        raise InputError(
            f"{name}'s tokens depend on earlier frames, but their gradient reaches only the "
            "newest, so it cannot learn what to keep. Do not detach its state in `add`: training "
            "by itself bounds the memory that gradients take."
        )


def _replay(working: WorkingMemory, frames: Sequence[Frame]) -> tuple[list[Any], list[Any]]:
    """The features that it was given, if frames have any, and its tokens after each frame."""
    torch = sys.modules["torch"]
    moments = [
        {
            "seconds": number / working.settings.frame_hz,
            "encoding": None if frame.features is None else torch.tensor(frame.features).float(),
            **{key: getattr(frame, key) for key in ("images", "prompt", "state", "subtask")},
            "sensors": frame.sensors,
        }
        for number, frame in enumerate(frames)
    ]
    inputs = [one["encoding"].requires_grad_() for one in moments if one["encoding"] is not None]
    recalled = [context.get(MEMORY_KEY) for context in working.replay(moments)]
    return inputs, list(filter(is_tensor, recalled))


def _loss(memory: Any, tokens: Sequence[Any], frames: int, name: str) -> Any:
    if not hasattr(memory, "loss"):
        if not tokens:
            raise InputError(
                f"No gradient can reach the weights of {name}: it recalls no tensor, and has no "
                "`loss`. Give it one of the two, or freeze them with requires_grad_(False)."
            )
        return _weighted_sum(tokens)
    own = own_loss(memory, 10.0 * (sys.modules["torch"].arange(frames) % 3 == 0))
    if not (own is None or isinstance(own, int | float) or (is_tensor(own) and own.numel() == 1)):
        raise InputError(f"{name}.loss must return one number as a tensor, not {own!r:.60}.")
    return _weighted_sum(tokens) + (0 if own is None else own)


def _weighted_sum(tokens: Sequence[Any]) -> Any:
    """With random weights, since a plain sum of normalised tokens has no gradient."""
    torch = sys.modules["torch"]
    return sum((one * torch.randn_like(one.float())).sum() for one in tokens)


def _gradients(loss: Any, tensors: Sequence[Any], name: str, keep_graph: bool = False) -> list[Any]:
    if not (tensors and is_tensor(loss) and loss.requires_grad):
        return [None] * len(tensors)
    try:
        grad = sys.modules["torch"].autograd.grad
        return list(grad(loss, tensors, retain_graph=keep_graph, allow_unused=True))
    except RuntimeError as error:
        if "second time" in str(error):
            problem = "A tensor from one episode survives its `reset`, and leaks into the next"
        elif "inplace" in str(error):
            problem = "It changes a tensor in place, as with `+=`. Make a new one, as with `+`"
        else:
            problem = str(error)
        raise InputError(f"The gradient of {name} cannot be computed. {problem}.") from error


def _remembers(working: WorkingMemory, frames: Sequence[Frame]) -> bool:
    torch, memory = sys.modules["torch"], working.memory
    with evaluating(memory), torch.no_grad():
        after_all, after_last = (_replay(working, one)[1][-1:] for one in (frames, frames[-1:]))
    return len(after_all) != len(after_last) or not all(map(torch.equal, after_all, after_last))
