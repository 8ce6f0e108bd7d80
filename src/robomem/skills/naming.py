"""What a name in a subtask refers to: only what the present view can single out."""

from robomem.core.conventions import SIDES
from robomem.core.subtask import Subtask
from robomem.sim.arm import Arm
from robomem.sim.geometry import length
from robomem.sim.simulation import Simulation
from robomem.sim.things import Item, Site


def in_view(sim: Simulation, name: str) -> Item | Site | None:
    """The place or item of this name. None for an item that is hidden, or that others look like."""
    item = sim.items.get(name)
    if item is None:
        return sim.sites.get(name)
    return item if item.label == name and not _is_hidden(sim, item) else None


def bin_named(sim: Simulation, subtask: Subtask) -> Site | None:
    """The subtask's target, if that is a place whose contents only a look from above shows."""
    site = sim.sites.get(subtask.target)
    return site if site and site.place.is_opaque else None


def item_to_pick(sim: Simulation, subtask: Subtask) -> Item | None:
    """What a pick means: an item in view, or one in the bin or at the spot that it names."""
    site, is_sent_to_a_bin = sim.sites.get(subtask.target), bin_named(sim, subtask)
    item = sim.items.get(subtask.thing) if is_sent_to_a_bin else in_view(sim, subtask.thing)
    if isinstance(item, Item) and item.label == subtask.thing:
        return item
    return sim.item_called(subtask.thing, site) if site else None


def arm_for(sim: Simulation, subtask: Subtask) -> Arm:
    """The one that is named, or that holds what is needed, or else the nearest."""
    if len(sim.arms) == 1:
        return sim.arm
    if subtask.arm:
        return sim.arms[SIDES.index(subtask.arm)]
    for arm in sim.arms:
        if (held := sim.held_by(arm)) and held.label == subtask.holding:
            return arm
    thing = in_view(sim, subtask.target) or in_view(sim, subtask.thing)
    return min(sim.arms, key=lambda arm: length(thing.top - arm.base)) if thing else sim.arm


def _is_hidden(sim: Simulation, item: Item) -> bool:
    if item.is_off_scene or sim.cover_at(item.position) not in (None, item):
        return True
    site = sim.site_of(item)
    return site is not None and (site.place.is_opaque or site.place.is_deep or site.openness <= 0.5)
