"""The planner that training starts from: a new one, or a base with room for what is new to it."""

import torch

from robomem.core.errors import InputError
from robomem.models.compact.description import Format1Description, PlannerDescription
from robomem.models.compact.planner import CompactPlanner
from robomem.training.planner.corpus import Corpus
from robomem.training.planner.vocabulary import lexicon_for
from robomem.training.recipes import CompactRecipe


def starting_planner(
    recipe: CompactRecipe, corpus: Corpus, base: CompactPlanner | None
) -> CompactPlanner:
    if base and isinstance(base.description, Format1Description):
        return _of_format_1(base, base.description, recipe, corpus)
    old = base.description if base else None
    assert not isinstance(old, Format1Description)
    if base:
        cameras = [_cameras_for(base, own) for own in corpus.camera_sets]
    description = PlannerDescription(
        recipe=recipe.name,
        memory=recipe.memory,
        architecture=recipe.architecture,
        cameras=cameras[0] if base else corpus.camera_sets[0],
        camera_sets=old.camera_sets if old else corpus.camera_sets,
        lexicon=lexicon_for(corpus, old.lexicon if old else None),
        recurrent=recipe.examples == "episodes",
        has_curator=bool(recipe.curator),
    )
    planner = CompactPlanner(description)
    if base:
        _inherit(planner, base)
    return planner


def _cameras_for(base: CompactPlanner, cameras: tuple[str, ...]) -> tuple[str, ...]:
    for known in base.camera_sets:
        if set(known) <= set(cameras):
            return known
    sets = " or ".join(", ".join(one) for one in base.camera_sets)
    raise InputError(
        f"The base planner reads the cameras {sets}, and the data has {', '.join(cameras)}. "
        "Train one from nothing, with --recipe base or tutorial."
    )


def _inherit(planner: CompactPlanner, base: CompactPlanner) -> None:
    """A table with a row for each name, word or template keeps its old rows."""
    old = base.state_dict()
    with torch.no_grad():
        for name, tensor in planner.state_dict().items():
            if name in old:
                (tensor[: len(old[name])] if tensor.dim() else tensor).copy_(old[name])


def _of_format_1(
    base: CompactPlanner, description: Format1Description, recipe: CompactRecipe, corpus: Corpus
) -> CompactPlanner:
    for cameras in corpus.camera_sets:
        _cameras_for(base, cameras)
    remedy = "Fine-tune a shipped planner in its place, such as --base predimem."
    subtasks = {subtask for episode in corpus.episodes for subtask in episode.subtasks}
    if new := sorted(subtasks - set(description.subtasks)):
        raise InputError(
            f"The base planner is of format 1, and cannot say {len(new)} of these subtasks, such "
            f"as {new[0]!r}. {remedy}"
        )
    if recipe.encoder or recipe.curator or recipe.hard_share or recipe.examples == "episodes":
        raise InputError(f"A base of format 1 cannot take the recipe {recipe.name!r}. {remedy}")
    changes = {"recipe": recipe.name, "memory": recipe.memory, "training": None}
    base.description = description.model_copy(update=changes)
    return base
