"""What a name in a subtask refers to: only what the present view can single out."""

from robomem.sim.simulation import Simulation
from robomem.sim.things import Item, Site


def in_view(sim: Simulation, name: str) -> Item | Site | None:
    """The place or item of this name. None for an item that is hidden, or that others look like."""
    item = sim.items.get(name)
    if item is None:
        return sim.sites.get(name)
    return item if item.label == name and not _is_hidden(sim, item) else None


def _is_hidden(sim: Simulation, item: Item) -> bool:
    if item.is_off_scene or sim.cover_at(item.position) not in (None, item):
        return True
    site = sim.site_of(item)
    return site is not None and (site.place.is_opaque or site.place.is_deep or site.openness <= 0.5)
