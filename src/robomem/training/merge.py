"""MemER's weight merging: (1 - alpha) * pretrained + alpha * fine-tuned."""

import shutil
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from robomem.core.errors import InputError
from robomem.core.extras import require_extra
from robomem.core.files import atomic_path
from robomem.core.json_files import JsonFile
from robomem.data.dataset import reading
from robomem.jobs.folder import SETTINGS_FILE
from robomem.jobs.progress import track
from robomem.models.checkpoint import (
    ADAPTER_FILE,
    DESCRIPTION_FILE,
    WEIGHTS_FILE,
    read_description,
    weight_files,
)
from robomem.models.packing import names_in, tensor_in
from robomem.models.shipped import checkpoint_folder
from robomem.models.vlm.settings import PROJECTOR_FILE
from robomem.training.provenance import set_provenance

_INDEX_FILE = f"{WEIGHTS_FILE}.index.json"
_COMPANION_SUFFIXES = (".json", ".jinja", ".txt")  # settings, tokenizer and chat template
_NEVER_LOADED = "mtp."  # Qwen3.5's multi-token prediction, which transformers leaves out


class _Index(JsonFile):
    weight_map: dict[str, str]


class _Adapter(JsonFile):
    peft_type: str
    base_model_name_or_path: str
    use_dora: bool = False


def merge(pretrained: str | Path, finetuned: Path, alpha: float, out: Path) -> None:
    """A checkpoint is a safetensors file, or a folder of one or of shards. One shard is held at a
    time. `pretrained` may also be a hub name, and `finetuned` a LoRA adapter."""
    if not 0 <= alpha <= 1:
        raise InputError(f"--alpha must be from 0 to 1, not {alpha}.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is in use. Choose a new or empty folder.")
    try:
        if (finetuned / ADAPTER_FILE).exists():
            _scale_adapter(pretrained, finetuned, alpha, out)
        else:
            _blend_weights(_locate(pretrained), finetuned, alpha, out)
        # Last, since these make the folder a checkpoint.
        for file in finetuned.iterdir() if finetuned.is_dir() else ():
            is_setting = file.suffix in _COMPANION_SUFFIXES and file.name != SETTINGS_FILE
            if is_setting or file.name == PROJECTOR_FILE:  # which has no pretrained counterpart
                shutil.copyfile(file, out / file.name)
        if (out / DESCRIPTION_FILE).exists() and (tuned := read_description(out).training):
            # Tables pool the planners of one label, and this is another planner.
            set_provenance(out, tuned.model_copy(update={"label": f"{tuned.label}-alpha{alpha:g}"}))
    except (OSError, SafetensorError) as error:
        raise InputError(f"Cannot write to {out}: {error}") from error


def _scale_adapter(pretrained: str | Path, finetuned: Path, alpha: float, out: Path) -> None:
    """(1 - alpha) W + alpha (W + BA) is W + (alpha B) A: the result is an adapter too."""
    adapter = _Adapter.read(finetuned / "adapter_config.json")
    base = adapter.base_model_name_or_path
    if Path(pretrained).resolve() != Path(base).resolve():
        raise InputError(f"{finetuned} is an adapter for {base}, not for {pretrained}.")
    names = _shapes(finetuned / ADAPTER_FILE)
    is_plain = adapter.peft_type == "LORA" and not adapter.use_dora
    if not is_plain or not all(".lora_A." in name or ".lora_B." in name for name in names):
        raise InputError(f"{finetuned} is more than a plain LoRA adapter. Fold it into its model.")
    tensors = {name: _tensor(finetuned / ADAPTER_FILE, name) for name in names}
    scaled = {name: one * alpha if ".lora_B." in name else one for name, one in tensors.items()}
    with atomic_path(out / ADAPTER_FILE) as scratch:
        save_file(scaled, scratch, {"format": "pt"})


def _blend_weights(pretrained: Path, finetuned: Path, alpha: float, out: Path) -> None:
    _check_planners(pretrained, finetuned)
    before, after = (
        {file: _shapes(file) for file in _shards(one)} for one in (pretrained, finetuned)
    )
    old, new = ({k: v for part in one.values() for k, v in part.items()} for one in (before, after))
    for name in sorted({name for name in old if not name.startswith(_NEVER_LOADED)} | new.keys()):
        if old.get(name) != new.get(name):
            raise InputError(
                f"The checkpoints do not match: {name} is {old.get(name, 'absent')} in "
                f"{pretrained} and {new.get(name, 'absent')} in {finetuned}."
            )
    source = {name: file for file, names in before.items() for name in names}
    for file, names in track(after.items(), "shards", len(after)):
        merged = {
            name: _blend(_tensor(source[name], name), _tensor(file, name), alpha) for name in names
        }
        with atomic_path(out / (file.name if finetuned.is_dir() else WEIGHTS_FILE)) as scratch:
            save_file(merged, scratch, {"format": "pt"})


def _locate(name: str | Path) -> Path:
    path = checkpoint_folder(name)
    if isinstance(name, Path) or path.exists() or name.count("/") != 1 or path.parent.exists():
        return path
    require_extra("vlm", f"{name} is no file or folder, and to look for it on the hub")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=["model*.safetensors", _INDEX_FILE]))
    except (OSError, ValueError) as error:
        raise InputError(f"{name} is no file or folder, and is not on the hub: {error}") from None


def _check_planners(pretrained: Path, finetuned: Path) -> None:
    """Tensors of one shape can still stand for different words."""
    if not all((folder / DESCRIPTION_FILE).exists() for folder in (pretrained, finetuned)):
        return
    first, second = (
        getattr(read_description(folder), "identity", {}) for folder in (pretrained, finetuned)
    )
    for field in (name for name in first | second if first.get(name) != second.get(name)):
        raise InputError(
            f"{pretrained} and {finetuned} differ in their {field}. Merge a planner with the "
            "--base that it was fine-tuned from."
        )


def _shards(checkpoint: Path) -> list[Path]:
    if (checkpoint / _INDEX_FILE).exists():
        names = set(_Index.read(checkpoint / _INDEX_FILE).weight_map.values())
        return [checkpoint / Path(name).name for name in sorted(names)]
    return weight_files(checkpoint) if checkpoint.is_dir() else [checkpoint]


def _shapes(path: Path) -> dict[str, tuple[int, ...]]:
    with reading(path, SafetensorError), safe_open(path, "pt") as file:
        return {name: tuple(file.get_slice(name).get_shape()) for name in names_in(file)}


def _tensor(path: Path, name: str) -> torch.Tensor:
    with reading(path, SafetensorError), safe_open(path, "pt") as file:
        return tensor_in(file, name)


def _blend(before: torch.Tensor, after: torch.Tensor, alpha: float) -> torch.Tensor:
    if not after.is_floating_point():  # counters and indices have no average
        return after
    # lerp leaves a frozen weight exactly as it is.
    exact = torch.promote_types(after.dtype, torch.float32)
    return torch.lerp(before.to(exact), after.to(exact), alpha).to(after.dtype)
