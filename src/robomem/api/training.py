"""`robomem.train_planner` and `robomem.load_encoder`"""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import NonNegativeInt, PlainValidator

from robomem.agent.settings.memories import MemoryChoice, parse_memory
from robomem.agent.settings.options import MemoryOption, Part
from robomem.api.dataset_options import SourceOptions
from robomem.api.options import Tasks
from robomem.api.validation import as_given, validate
from robomem.core.errors import InputError, unknown_choice
from robomem.core.extras import require_extra
from robomem.core.options import Count, Flag, Options, UserPath, flag_of, keywords
from robomem.core.sensors import SENSES
from robomem.core.user_code import UserCode, parse_code
from robomem.core.validation import validated
from robomem.data.dataset import Dataset
from robomem.data.name_lists import Names
from robomem.data.samples.features import Encoder
from robomem.data.standard.use import data_label
from robomem.data.store import Store
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.jobs.options import ResumeOptions
from robomem.memory.settings import PRESETS
from robomem.memory.subtask_rules import SubtaskRules
from robomem.models.checkpoint import read_description
from robomem.models.description import OWN_ROLES, StackDescription
from robomem.models.shipped import SHIPPED_ADAPTERS, checkpoint_folder
from robomem.report.training_page import write_training_page
from robomem.training.provenance import record_provenance, with_base_planner
from robomem.training.recipes import choose_recipe
from robomem.training.stack.recipe import DEFAULT_RECIPE, STACK_RECIPES, StackRecipe
from robomem.training.vlm.recipes import VLM_RECIPES, VlmRecipe

PLANNER_RECIPES: dict[str, StackRecipe | VlmRecipe] = {**STACK_RECIPES, **VLM_RECIPES}


def _as_sources(data: Any) -> list[Any]:
    """A dataset that is open stays as it is, with the options that it was opened with."""
    if not (sources := [data] if isinstance(data, str | PathLike) else list(data)):
        raise InputError("Name a dataset to learn from.")
    return [one if isinstance(one, Dataset) else Path(one).expanduser() for one in sources]


class TrainingOptions(Options):
    """What the training of a planner and that of an executor share."""

    data: Annotated[list[Path], PlainValidator(_as_sources), Flag("DATASET", is_positional=True)]
    """A robomem store, a LeRobot dataset or a folder of RoboMemArena HDF5 files, or several."""
    out: Annotated[UserPath, Flag("FOLDER")]
    """A new or empty folder for the checkpoint and its loss curves, or one to resume."""
    recipe: str | None = None
    """Named settings. A planner needs none. For a vision-language one, such as `memer-vlm`. For an
    executor, `flow` (the default) or `flow-large`."""
    base: Annotated[Any, Flag("NAME")] = None
    """What to start from: a checkpoint folder, a shipped executor or adapter, or a Hugging Face
    model."""
    seed: NonNegativeInt | None = None
    """The seed of the first weights and of the examples drawn. By default, 0."""
    tasks: Tasks = None
    """Task ids, such as `4,7`. By default, all."""
    episodes: Count | None = None
    """The most episodes to take of each task. By default, all."""
    changes: Annotated[Any, Flag("FILE")] = None
    """A YAML file of recipe fields to change. In Python, also a dict."""
    workers: Count = DEFAULT_WORKERS
    """Processes that draw or decode frames, and that play the closing episodes."""


class PlannerTrainingOptions(ResumeOptions, SourceOptions, TrainingOptions):
    omitted = ("source",)

    source: Any = None
    memory: MemoryOption = None
    """A planner's memory: `gru` (the default), `memer`, `predimem`, `fast-weights`, `sums`,
    `compressed`, `retrieval`, `subtasks`, `uniform` or `none`; your `FILE.py:CLASS`; or settings,
    such as `{"strategy": "memer", "capacity": 4}`."""
    encoder: Part = None
    """Your `FILE.py:CLASS` in place of a planner's image encoder."""
    reader: Part = None
    """Your `FILE.py:CLASS` in place of a planner's reader."""
    sensors: Names | None = None
    """The sensors that a planner reads beside the cameras and the state, such as `audio,force`, or
    `none`. By default, those of `audio`, `force` and `touch` that every episode has."""
    audio_encoder: Part = None
    """Your `FILE.py:CLASS` in place of a planner's encoder of sound."""
    force_encoder: Part = None
    """The same, for force."""
    touch_encoder: Part = None
    """The same, for touch."""
    rules: UserPath | None = None
    """A MemER rule file, which says which frames of which subtasks are keyframes."""
    cache: UserPath = Path("datasets/frame-cache")
    """The folder in which planners share their trained encoders. It can be deleted."""


@keywords("data")
def train_planner(options: PlannerTrainingOptions) -> Path:
    """Train a planner, with its memory, on demonstrations. The same call resumes.

    It learns from images, the robot's state and sensors, the instruction and subtask labels. At the
    end it is scored, and the figures are saved as `scores.json` in `out`.

    Example:
        >>> folder = robomem.train_planner("datasets/mine", memory=MyMemory, out="runs/mine")
        >>> robomem.evaluate(planner=folder, memory=MyMemory)

    Returns:
        The checkpoint folder, which `evaluate` and `Agent` take as a planner.
    """
    is_vlm = options.recipe in VLM_RECIPES
    base = None if is_vlm or not options.base else _base_folder(options.base)
    recipe, memory = _recipe_and_memory(options, base)
    require_extra("vlm" if is_vlm else "learn", "Training")
    if options.cache.resolve().is_relative_to(options.out.resolve()):
        raise InputError(f"Put --cache outside {options.out}, which holds only this run's files.")
    try:
        options.cache.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {options.cache} as --cache: {error.strerror}.") from error
    if isinstance(recipe, VlmRecipe):
        _train_vlm(options, recipe, memory)
    else:
        _train_stack(options, recipe, memory, base)
    return options.out


def load_encoder(checkpoint: str | PathLike[str], encoder: Any = None, **own: Any) -> Encoder:
    """Load a trained planner's encoder, which gives the features that its memory sees.

    Example:
        >>> encoder = robomem.load_encoder("runs/mine")
        >>> features = encoder(dataset.views(0, encoder.cameras, steps), states, prompts)

    Args:
        checkpoint: The `out` folder of `train_planner`, or a shipped planner such as `"base"`.
        encoder: Your encoder's class or `FILE.py:CLASS`, if it was trained with one.
        own: The same for `audio_encoder`, `force_encoder` and `touch_encoder`.

    Returns:
        The encoder, with `cameras`, `image_size` and `feature_size`. Call it with images by
        camera, each uint8 of shape (n, height, width, 3), states of shape (n, state size) and n
        instructions. It returns a float32 array of shape (n, `feature_size`). One that has
        `sensors` also needs `sensors={name: n readings}`, each since the frame before.
    """
    require_extra("learn", "An encoder")
    from robomem.models.planner import load_frame_encoder

    for role in own.keys() - (roles := set(OWN_ROLES) - {"reader"}):
        raise unknown_choice("argument of load_encoder", role, sorted(roles))
    codes = {role: _own_code(given, role) for role, given in {"encoder": encoder, **own}.items()}
    factories = {role: code.factory for role, code in codes.items() if code}
    return load_frame_encoder(_folder_of(checkpoint), **factories)


def _folder_of(name: str | PathLike[str]) -> Path:
    return checkpoint_folder(name if isinstance(name, str) else Path(name)).expanduser()


def _base_folder(base: str | PathLike[str]) -> Path:
    folder = _folder_of(base)
    if (kind := read_description(folder).kind) == "vlm":
        raise InputError(f"--base {base} needs a --recipe, one of: {', '.join(VLM_RECIPES)}.")
    if kind != "stack":
        raise InputError(
            f"{base} is a planner of an earlier kind, which runs but cannot be trained further. "
            "Leave out --base: a planner now learns from your demonstrations alone."
        )
    return folder


def _recipe_and_memory(
    options: PlannerTrainingOptions, base: Path | None
) -> tuple[StackRecipe | VlmRecipe, MemoryChoice]:
    """With no recipe named, it is that of the memory, or else of the base, or else the default."""
    given = options.memory
    strategy = given.get("strategy") if isinstance(given, Mapping) else given
    name = options.recipe or (strategy if strategy in [*PRESETS, "curator"] else DEFAULT_RECIPE)
    recipes, may_run_own = dict(PLANNER_RECIPES), True
    if base and isinstance(begun := read_description(base), StackDescription):
        taken: dict[str, Any] = {"architecture": begun.architecture}
        if not options.recipe and strategy in (None, begun.memory.strategy):
            name = begun.recipe if begun.recipe in STACK_RECIPES else name
            taken["memory"], may_run_own = begun.memory, begun.memory.is_built_in or bool(strategy)
        recipes |= {key: one.model_copy(update=taken) for key, one in STACK_RECIPES.items()}
    recipe = choose_recipe(recipes, name, options.changes, bool(options.base), options.seed)
    # A recipe is the user's own, so unlike a checkpoint it may name code.
    memory = parse_memory(given, recipe.memory, trusts_own=may_run_own)
    if memory.weights:
        raise InputError("To start from a checkpoint's memory, give that folder as --base.")
    fields = recipe.model_dump() | {"memory": memory.settings.model_dump()}
    return validated(type(recipe), fields, f"The recipe {name!r} with this --memory"), memory


def _train_stack(
    options: PlannerTrainingOptions, recipe: StackRecipe, memory: MemoryChoice, base: Path | None
) -> None:
    from robomem.models.planner import read_stack_description
    from robomem.training.stack.inputs import Training
    from robomem.training.stack.sequences import Source, read_corpus
    from robomem.training.stack.train import train_stack

    if not base and 0 in (recipe.encoder.steps, recipe.memory_alone.steps):
        raise InputError("`steps: 0` keeps the weights of a --base, and none is given.")
    if recipe.new_reader and not base:
        raise InputError("`new_reader` keeps only the encoder of a --base, and none is given.")
    rules = SubtaskRules(default_select="both")
    if options.rules:
        if not recipe.memory.takes_nominations or recipe.keyframe_rule != "subtask":
            raise InputError("--rules is for a memory of subtask keyframes, such as memer.")
        rules = SubtaskRules.read(options.rules)
    own = {role: _own_code(getattr(options, role), role) for role in OWN_ROLES}
    for role, name in getattr(base and read_description(base), "own_parts", {}).items():
        if not own[role]:
            raise InputError(
                f"{base} was trained with the {role} {name}. Name it as {flag_of(role)}."
            )
    with ExitStack() as stack:
        sources, labels = [], []
        for path in options.data:
            reading = options.model_copy(update={"source": path})
            dataset, _ = reading.open(split=recipe.split, detail=recipe.detail)
            stack.enter_context(closing(dataset))
            if isinstance(dataset, Store):
                dataset.warn_if_held_out()
            chosen = dataset.select(options.tasks or [], options.episodes, options.skip_bad)
            sources += [Source(dataset, episode) for episode in chosen]
            labels.append(data_label(dataset, chosen))
        known = read_stack_description(base).grammar if base else None
        corpus = read_corpus(sources, recipe, rules, known)
        training = Training(
            *(corpus, recipe, memory, options.cache, options.workers, base),
            encoder=own["encoder"],
            reader=own["reader"],
            sensors=[] if options.sensors == ["none"] else options.sensors,
            sensor_encoders={name: code for name in SENSES if (code := own[f"{name}_encoder"])},
        )
        folder = train_stack(training, options.out, options.resume_anyway)
        record_provenance(folder, base, with_base_planner(labels, options.base, base))
        write_training_page(folder, recipe.name)
        parts = {
            "planner": options.out,
            "memory": memory.code and as_given(memory.code),
            "planner_kwargs": {role: as_given(code) for role, code in own.items() if code},
        }
        validate(parts, sources, corpus.held_out, recipe.validation_episodes, options.workers)


def _train_vlm(options: PlannerTrainingOptions, recipe: VlmRecipe, memory: MemoryChoice) -> None:
    from robomem.training.vlm.data import VlmData
    from robomem.training.vlm.labelled_episode import label_episodes
    from robomem.training.vlm.train import train_vlm

    for name in (*OWN_ROLES, "sensors"):
        if getattr(options, name):
            raise InputError(f"{flag_of(name)} is not for the recipe {recipe.name!r}.")
    if (count := len(options.data)) > 1:
        raise InputError(f"The recipe {recipe.name!r} learns from one dataset, not {count}.")
    base = checkpoint_folder(options.base) if options.base in SHIPPED_ADAPTERS else options.base
    recipe = recipe.model_copy(update={"model": str(base or recipe.model)})
    reading = options.model_copy(update={"source": options.data[0]})
    with closing(reading.open(image_size=recipe.views.longest_side)[0]) as dataset:
        if isinstance(dataset, Store):
            dataset.warn_if_held_out()
        chosen = dataset.select(options.tasks or [], options.episodes, options.skip_bad)
        labels = [data_label(dataset, chosen)]
        episodes = label_episodes(dataset, chosen, recipe, options.rules)
        data = VlmData(dataset, episodes, memory, options.cache)
        folder = train_vlm(recipe, data, options.out, options.resume_anyway)
    if folder:  # of several processes, the main one
        trained_on = with_base_planner(labels, options.base, Path(base) if base else None)
        record_provenance(folder, None, trained_on)
        write_training_page(folder, recipe.name)


def _own_code(given: Any, role: str) -> UserCode | None:
    if given is None:
        return None
    if not (code := parse_code(given, role, [])).takes_arguments:
        raise InputError(f"Give the {role}'s class, not an instance of it.")
    return code
