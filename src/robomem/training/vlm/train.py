"""Fine-tuning a vision-language model as a planner, in one process or several."""

import math
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from peft import LoraConfig, PeftModel, get_peft_model

from robomem.core.errors import InputError
from robomem.core.files import write_json
from robomem.data.formats import open_dataset
from robomem.jobs.folder import OutputFolder, claim_folder
from robomem.models.checkpoint import DESCRIPTION_FILE, VlmDescription, read_description
from robomem.models.vlm.backbone import Backbone, check_context
from robomem.models.vlm.chat import load_weights
from robomem.models.vlm.inputs import VlmInputs
from robomem.training.data import FOLDER_KIND, LOSSES_FILE, TrainingData
from robomem.training.fit import find_accelerator, fit
from robomem.training.frames import draw_frames
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.vlm.examples import VlmBatches
from robomem.training.vlm.features import FeatureCache
from robomem.training.vlm.objective import VlmObjective
from robomem.training.vlm.recipes import VlmRecipe

_LANGUAGE_LAYERS = r".*\.(text_model|language_model)\..*_proj"
_SHARD_SIZE = "4GB"  # what `robomem merge` holds in memory at once


def train_vlm(recipe: VlmRecipe, data: TrainingData, out: Path) -> OutputFolder | None:
    """Begin or resume. The main process returns `out`, which is then a checkpoint folder."""
    accelerator = find_accelerator()
    if recipe.planner.batch_size < accelerator.num_processes:
        raise InputError(f"batch_size must be at least {accelerator.num_processes}, the processes.")
    if Path(recipe.model).is_dir():
        recipe = recipe.model_copy(update={"model": str(Path(recipe.model).resolve())})
    model, adapter = _starting_point(recipe)
    inputs = VlmInputs(model)
    size = max(recipe.views.width, recipe.views.height)
    with ExitStack() as stack:
        dataset = stack.enter_context(closing(open_dataset(data.source, size)))
        episodes = data.labelled(dataset, recipe)
        cameras = recipe.views.cameras if recipe.names_cameras else dataset.cameras
        description = _describe(recipe, model, [dataset.camera(one) for one in cameras], episodes)
        _check_lengths(inputs, description, episodes)
        frames = data.frame_cache(dataset, recipe.memory.stride(dataset.fps), out)
        folder = OutputFolder(out, LOSSES_FILE)
        if accelerator.is_main_process:
            settings = data.settings(recipe, episodes)
            stack.enter_context(claim_folder(out, FOLDER_KIND, settings, LOSSES_FILE))

        # Weights that train stay in float32, where a small step is not rounded away.
        dtype = "bfloat16" if recipe.bf16 and recipe.lora_rank else "float32"
        backbone = Backbone(inputs, load_weights(model, dtype).to(accelerator.device))
        features = FeatureCache(backbone, frames, description.views)
        share = [one.index for one in episodes][
            accelerator.process_index :: accelerator.num_processes
        ]
        draw_frames(frames, share, description.cameras, data.workers)
        features.fill(share)
        accelerator.wait_for_everyone()

        torch.manual_seed(recipe.seed)
        saved = _choose_what_trains(backbone.model, recipe, adapter)
        batches = VlmBatches(episodes, features, backbone, description, recipe)
        schedule = recipe.planner
        if recipe.epochs:
            steps = math.ceil(recipe.epochs * sum(map(len, episodes)) / schedule.batch_size)
            schedule = schedule.model_copy(update={"steps": steps})
        objective = VlmObjective(backbone, recipe)
        fit("planner", objective, batches, schedule, folder, recipe.seed, recipe.micro_batch)
        return _save(accelerator, saved, inputs, description, folder)


def _starting_point(recipe: VlmRecipe) -> tuple[str, Path | None]:
    """The model to load, and any earlier run's adapter to go on training."""
    folder = Path(recipe.model)
    earlier = read_description(folder) if (folder / DESCRIPTION_FILE).exists() else None
    if not isinstance(earlier, VlmDescription) or earlier.lora_base is None:
        return recipe.model, None
    if recipe.lora_rank is None:
        raise InputError(f"{folder} is a LoRA adapter, so the recipe needs a lora_rank.")
    return earlier.lora_base, folder


def _describe(
    recipe: VlmRecipe, model: str, cameras: Sequence[str], episodes: Sequence[LabelledEpisode]
) -> VlmDescription:
    subtasks = {subtask for episode in episodes for subtask in episode.subtasks}
    return VlmDescription(
        recipe=recipe.name,
        memory=recipe.memory,
        views=recipe.views.model_copy(update={"cameras": tuple(cameras)}),
        prompt=recipe.prompt,
        subtasks=tuple(sorted(subtasks)) if recipe.constrained else (),
        lora_base=model if recipe.lora_rank else None,
    )


def _check_lengths(
    inputs: VlmInputs, description: VlmDescription, episodes: Sequence[LabelledEpisode]
) -> None:
    longest = max((prompt for episode in episodes for prompt in episode.prompts), key=len)
    most = max(int(episode.is_keyframe.sum()) for episode in episodes)
    check_context(
        inputs, description, longest, most if description.memory.capacity is None else None
    )


def _choose_what_trains(model: Any, recipe: VlmRecipe, adapter: Path | None) -> Any:
    """The language model or adapters in it, never the vision tower. Returns what is to be saved."""
    model.requires_grad_(False)
    if recipe.gradient_checkpointing:
        model.activation_checkpointing_enable()
    if adapter:
        return PeftModel.from_pretrained(model, adapter, is_trainable=True)
    if recipe.lora_rank:
        rank = recipe.lora_rank
        config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=_LANGUAGE_LAYERS)
        return get_peft_model(model, config)
    for part in (model.get_decoder(), model.lm_head):
        part.requires_grad_(True)
    return model


def _save(
    accelerator: Accelerator,
    model: Any,
    inputs: VlmInputs,
    description: VlmDescription,
    folder: OutputFolder,
) -> OutputFolder | None:
    if not accelerator.is_main_process:
        return None
    if description.lora_base:
        model.save_pretrained(folder.path, save_embedding_layers=False)
        (folder.path / "README.md").unlink(missing_ok=True)  # peft's blank model card
    else:
        model.to(inputs.config.dtype).save_pretrained(folder.path, max_shard_size=_SHARD_SIZE)
        inputs.tokenizer.save_pretrained(folder.path)
        inputs.image_processor.save_pretrained(folder.path)
    # Last, since this is what makes the folder a checkpoint.
    write_json(folder.path / DESCRIPTION_FILE, description.model_dump(mode="json"))
    return folder
