"""How many pixels the thing to remember covers, when it should show and when it should not."""

from collections.abc import Sequence

import numpy as np

from robomem.core.conventions import Array
from robomem.sim.simulation import Simulation
from robomem.tasks.variants import Variant
from robomem.tasks.world import Fact

CUE_IMAGE_SIZE = 96


def cue_facts(variants: Sequence[Variant], variant: Variant) -> set[Fact]:
    """A lit lamp, an item whose starting place is drawn by the seed, a pour and a full scoop."""
    drawn = [item for item in variant.starts if len({other.starts[item] for other in variants}) > 1]
    start = variant.worlds[0]
    seen = {fact for world in variant.worlds for fact in world.view}
    return {
        *(Fact("lit", place) for place in start.lit),
        *(
            Fact("item", item, start.locations[item])
            for item in drawn
            if item in {fact.thing for fact in seen}
        ),
        *(fact for fact in seen if fact.geom),
        *(Fact("pour", step.thing) for step in variant.plan if step.verb == "pour"),
    }


def measure_cues(
    sim: Simulation, variants: Sequence[Variant], variant: Variant, snapshots: Sequence[Array]
) -> tuple[list[int], int]:
    """Return each cue's pixels where it first shows, and the most that hidden things ever show.

    `snapshots` are from just before each subtask of the variant's plan.
    """
    unseen = cue_facts(variants, variant)
    shown, most_hidden = [], 0
    for world, snapshot in zip(variant.worlds, snapshots, strict=False):
        sim.cameras.show(snapshot)
        images = [sim.cameras.geoms_and_depth(one, CUE_IMAGE_SIZE)[0] for one in sim.cameras.names]
        for fact in sorted(unseen & world.view):
            shown.append(max(_pixels(sim, fact, image) for image in images))
        unseen -= world.view
        hidden = [Fact("item", item) for item in world.locations if world.is_hidden(item)]
        hidden += [Fact("lit", place) for place in sim.lamps if place not in world.lit]
        pixels = sum(_pixels(sim, fact, image) for fact in hidden for image in images)
        most_hidden = max(most_hidden, pixels)
    return shown + [0] * len(unseen), most_hidden


def _pixels(sim: Simulation, fact: Fact, geom_image: np.ndarray) -> int:
    model = sim.model
    if fact.kind == "lit":
        material = model.material(f"{fact.thing} lamp").id
        geoms = (model.geom_matid == material) & bool(model.mat_emission[material])
    elif fact.geom:
        geoms = np.arange(model.ngeom) == model.geom(fact.geom).id
    else:
        geoms = model.geom_bodyid == sim.items[fact.thing].body
    return int(np.isin(geom_image, np.flatnonzero(geoms)).sum())
