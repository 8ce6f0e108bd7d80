"""How many pixels the thing to remember covers, when it should show and when it should not."""

from collections.abc import Iterator, Sequence

import numpy as np

from robomem.core.conventions import Array
from robomem.evaluation.audit.looks import Moment
from robomem.sim.house.simulation import split_place
from robomem.sim.simulation import Simulation
from robomem.tasks.variants import Variant
from robomem.tasks.world import Fact

CUE_IMAGE_SIZE = 96


def cue_facts(variants: Sequence[Variant], variant: Variant) -> set[Fact]:
    """A lit lamp, an item whose starting place the seed draws, a pour, an item that is held out,
    and whatever a mechanism draws."""
    drawn = [item for item in variant.starts if len({other.starts[item] for other in variants}) > 1]
    start = variant.worlds[0]
    seen = {fact for world in variant.worlds for fact in world.view}
    return {
        *(Fact("lit", place) for place in start.lit),
        *(
            Fact("item", item, split_place(start.locations[item])[0])
            for item in drawn
            if item in {fact.thing for fact in seen}
        ),
        *(fact for fact in seen if fact.kind == "cue" or (fact.geom and fact.kind != "mark")),
        *(Fact("pour", step.thing) for step in variant.plan if step.verb == "pour"),
    }


def cue_moments(
    variants: Sequence[Variant], variant: Variant, snapshots: Sequence[Array | None]
) -> Iterator[Moment]:
    """For each snapshot, the cues that first show in it and the items that must not show.

    `snapshots` are from just before each subtask of the variant's plan, or None if not caught.
    """
    unseen = cue_facts(variants, variant)
    for world, snapshot in zip(variant.worlds, snapshots, strict=False):
        if snapshot is not None:
            held_out = world.gesture.thing if world.gesture else None
            cues = [fact.geom or fact.thing for fact in sorted(unseen & world.view)]
            hidden = [
                item for item in world.locations if world.is_hidden(item) and item != held_out
            ]
            unseen -= world.view
            yield Moment(snapshot, cues, hidden)


def measure_cues(
    sim: Simulation,
    variants: Sequence[Variant],
    variant: Variant,
    snapshots: Sequence[Array | None],
) -> tuple[list[int], int]:
    """Return each cue's pixels where it first shows, and the most that hidden things ever show."""
    shown, most_hidden = [], 0
    _ = sim.cameras.data  # from now on, snapshots light the lamps of `drawn_model` under any look
    worlds = (world for world, at in zip(variant.worlds, snapshots, strict=False) if at is not None)
    for moment, world in zip(cue_moments(variants, variant, snapshots), worlds, strict=True):
        sim.cameras.show(moment.snapshot)
        images = [
            sim.cameras.geoms_and_depth(camera, CUE_IMAGE_SIZE)[0] for camera in sim.cameras.names
        ]
        shown += [max(_pixels(sim, cue, image) for image in images) for cue in moment.cues]
        hidden = [*moment.hidden, *(place for place in sim.lamps if place not in world.lit)]
        pixels = sum(_pixels(sim, name, image) for name in hidden for image in images)
        most_hidden = max(most_hidden, pixels)
    never_shown = len(cue_facts(variants, variant)) - len(shown)
    return shown + [0] * never_shown * (len(snapshots) >= len(variant.plan)), most_hidden


def _pixels(sim: Simulation, name: str, geom_image: np.ndarray) -> int:
    """Of an item, of a place's lamp if it is lit, or of a geom."""
    model = sim.drawn_model
    if name in sim.items:
        geoms = model.geom_bodyid == sim.items[name].body
    elif name in sim.lamps:
        material = model.material(f"{name} lamp").id
        geoms = (model.geom_matid == material) & bool(model.mat_emission[material])
    else:
        geoms = np.arange(model.ngeom) == model.geom(name).id
    return int(np.isin(geom_image, np.flatnonzero(geoms)).sum())
