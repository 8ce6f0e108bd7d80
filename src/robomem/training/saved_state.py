"""What a run needs to resume: its step, the weights that change, and the optimizer's moments.

accelerate's `save_state` is not used, since it pickles the optimizer and a sharded state's index.
"""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import torch
from accelerate import Accelerator
from safetensors import SafetensorError
from safetensors.torch import save_file
from torch import Tensor, nn

from robomem.core.errors import InputError
from robomem.core.files import atomic_path
from robomem.data.dataset import reading
from robomem.models.small_models import read_tensors
from robomem.training.sharding import own_rows, split_like

FORMAT_VERSION = 3


@dataclass(frozen=True)
class SavedState:
    """One stage's state in a training folder. Any number of processes can resume it.

    Each process of a sharded run writes its rows to a file of its own. `path` holds the rest. It is
    replaced last and names the step, so a kill at any moment leaves one whole state.
    """

    folder: Path
    stage: str

    @property
    def path(self) -> Path:
        return self.folder / f"{self.stage}-state.safetensors"

    def save(
        self,
        model: nn.Module,
        optimizer: torch.optim.Optimizer,
        step: int,
        accelerator: Accelerator,
    ) -> None:
        """Every process must call this."""
        tensors = {f"model/{name}": value for name, value in _changing(model).items()}
        for index, moments in optimizer.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in moments.items()}
        rows = {key: own for key in tensors if (own := own_rows(tensors[key])) is not None}
        shards = self._shard_paths(step, accelerator.num_processes if rows else 0)
        if shards:
            _write(shards[accelerator.process_index], rows)
            accelerator.wait_for_everyone()
        if accelerator.is_main_process:
            progress = {"step": step, "shards": len(shards), "format_version": FORMAT_VERSION}
            tensors |= {f"progress/{name}": torch.tensor(value) for name, value in progress.items()}
            _write(self.path, {key: value for key, value in tensors.items() if key not in rows})
            for earlier in set(self.folder.glob(f"{self.stage}-step*-state.safetensors")):
                if earlier not in shards:
                    earlier.unlink()
        # No process may write its next shard while the first is still deleting.
        accelerator.wait_for_everyone()

    def restore(self, model: nn.Module, optimizer: torch.optim.Optimizer) -> int:
        """Load the state into `model` and `optimizer`, and return its step."""
        with reading(self.path, SafetensorError, RuntimeError, KeyError, IndexError):
            pieces = {key: [value] for key, value in read_tensors(self.path).items()}
            progress = {
                key.removeprefix("progress/"): int(pieces.pop(key)[0])
                for key in list(pieces)
                if key.startswith("progress/")
            }
            if progress.get("format_version", 1) > FORMAT_VERSION:
                raise InputError(f"{self.path} was saved by a newer robomem. Upgrade to resume it.")
            for path in self._shard_paths(progress["step"], progress.get("shards", 0)):
                with reading(path, SafetensorError):
                    for key, rows in read_tensors(path).items():
                        pieces.setdefault(key, []).append(rows)
            _load(pieces, model, optimizer)
            return progress["step"]

    def _shard_paths(self, step: int, count: int) -> list[Path]:
        name = f"{self.stage}-step{step}-{{}}of{count}-state.safetensors"
        return [self.folder / name.format(number) for number in range(1, count + 1)]


def _changing(model: nn.Module) -> dict[str, Tensor]:
    """Frozen weights are left out: under LoRA they are nearly all."""
    names = {name for name, weight in model.named_parameters() if weight.requires_grad}
    names |= {name for name, _ in model.named_buffers()}
    return {name: value for name, value in model.state_dict().items() if name in names}


def _write(path: Path, tensors: dict[str, Tensor]) -> None:
    with atomic_path(path) as scratch:
        save_file({key: value.contiguous() for key, value in tensors.items()}, scratch)


def _load(
    pieces: dict[str, list[Tensor]], model: nn.Module, optimizer: torch.optim.Optimizer
) -> None:
    """The files are mapped, not read, so only one tensor at a time is whole in memory."""

    def take(key: str, weight: Tensor) -> Tensor:
        rows = pieces.pop(key)
        return split_like(weight, torch.cat(rows) if len(rows) > 1 else rows[0])

    for name, weight in _changing(model).items():
        saved = take(f"model/{name}", weight)
        if saved.shape != weight.shape:
            raise RuntimeError(f"{name} is {tuple(saved.shape)}, not {tuple(weight.shape)}")
        weight.copy_(saved)
    trained = [weight for group in optimizer.param_groups for weight in group["params"]]
    moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
    for key in [key for key in pieces if not key.startswith("model/")]:
        index, name = key.split("/", 1)
        moment = take(key, weight := trained[int(index)])
        if moment.shape == weight.shape and not weight.is_contiguous():
            moment = torch.empty_like(weight).copy_(moment)  # a fused optimizer needs one layout
        moments[int(index)][name] = moment
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
