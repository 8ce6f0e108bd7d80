"""The acts that a demonstrator's hands do by contact, such as swapping two cups."""

import math
from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np

from robomem.core.conventions import CONTROL_HZ, Array
from robomem.sim.geometry import length
from robomem.sim.hands import FloatingHand
from robomem.sim.simulation import Simulation
from robomem.sim.things import SLOT_JITTER, Item, Site
from robomem.tasks.acts import LEAVES, Act

Steps: TypeAlias = Iterator[None]
Goals: TypeAlias = Mapping[FloatingHand, Array]

_METRES_A_SECOND, _FEWEST_STEPS = 0.35, 6
_SWAP_STEPS, _SWAP_SWING = 50, 0.12
# Changes of a hand's goal: x, y, z and the gap between its fingers.
_ABOVE, _OFF_THE_TABLE = np.array([0, 0, 0.1, 0]), np.array([0, 0, 0.002, 0])
_OUT_OF_THE_WAY = np.array([0, 0, 0.16, 0])  # of the camera's line to what a cup covered
_SQUEEZE = np.array([0, 0, 0, -0.04])
_PINCH_DEPTH, _PINCH_ROOM = 0.014, 0.032


class Handling:
    """An act ends in a pose that shows what it was, and the next one begins by letting go."""

    def __init__(self, sim: Simulation, rng: np.random.Generator) -> None:
        self._sim, self._rng = sim, rng
        self._resting: Goals = {}  # where what the hands now hold stands on the table

    def come_in(self) -> Steps:
        return self._glide({hand: hand.ready for hand in self._sim.hands})

    def perform(self, act: Act) -> Steps:
        sim = self._sim
        yield from self._let_go()
        if act == LEAVES:
            yield from self._glide({hand: hand.out_of_sight for hand in sim.hands})
        elif act.verb == "swaps":
            yield from self._swap(sim.sites[act.place], sim.sites[act.other])
        elif act.verb == "lifts":
            if item := sim.item_called(act.thing, sim.sites[act.place]):
                hand = self._nearest_hand(item)
                yield from self._take({hand: item})
                yield from self._glide({hand: hand.goal + _OUT_OF_THE_WAY})
        else:
            yield from self._carry(sim.items[act.thing], sim.sites[act.place])

    def _swap(self, *sites: Site) -> Steps:
        """Slide the two topmost things round each other."""
        ordered = sorted(sites, key=lambda site: site.floor[1])
        tallest = sorted(self._sim.items.values(), key=lambda item: -item.half_size[2])
        items = [next(filter(site.holds, tallest), None) for site in ordered]
        hands = sorted(self._sim.hands, key=lambda hand: hand.goal[1])
        pairs = {hand: item for hand, item in zip(hands, items, strict=True) if item}
        if len(pairs) < len(sites):  # the robot has knocked one off
            return
        yield from self._take(pairs)
        starts = [hand.goal.copy() for hand in hands]
        self._resting = {
            hand: self._over(hand, pairs[hand], site.floor)
            for hand, site in zip(hands, reversed(ordered), strict=True)
        }
        for share in _eased(_SWAP_STEPS):
            for hand, start, side in zip(hands, starts, (1, -1), strict=True):
                across = (self._resting[hand] - start) * (1 - math.cos(math.pi * share)) / 2
                swing = [side * _SWAP_SWING * math.sin(math.pi * share), 0, 0, 0]
                hand.aim(start + across + swing + _OFF_THE_TABLE * min(1, 20 * share))
            yield

    def _carry(self, item: Item, site: Site) -> Steps:
        hand = self._nearest_hand(item)
        # At its middle: held by its top edge, a box swings out of the fingers as the hand slows.
        yield from self._take({hand: item}, depth=item.half_size[2])
        there = self._over(hand, item, self._sim.free_slots(item, site)[0])
        for goal in (hand.goal + _ABOVE, there + _ABOVE):
            yield from self._glide({hand: goal})
        self._resting = {hand: there}
        yield from self._let_go()
        yield from self._glide({hand: hand.ready})

    def _take(self, items: Mapping[FloatingHand, Item], depth: float = _PINCH_DEPTH) -> Steps:
        pinches = {
            hand: np.array([*item.top, 2 * item.half_size[1] + _PINCH_ROOM]) - [0, 0, depth, 0]
            for hand, item in items.items()
        }
        idle = {hand: hand.ready for hand in self._sim.hands}
        yield from self._glide(idle | {hand: pinch + _ABOVE / 2 for hand, pinch in pinches.items()})
        yield from self._glide(pinches)
        self._resting = {hand: pinch + _SQUEEZE for hand, pinch in pinches.items()}
        yield from self._glide(self._resting)

    def _let_go(self) -> Steps:
        if resting := self._resting:
            self._resting = {}
            for change in (0, -_SQUEEZE, _ABOVE / 2 - _SQUEEZE):
                yield from self._glide({hand: goal + change for hand, goal in resting.items()})

    def _over(self, hand: FloatingHand, item: Item, point: Array) -> Array:
        """The goal at which the hand sets what it holds down on a point, as loosely as spawned."""
        jitter = np.append(SLOT_JITTER * self._rng.uniform(-1, 1, 2), 0)
        return hand.goal + np.append(point + jitter - item.foot, 0)

    def _nearest_hand(self, item: Item) -> FloatingHand:
        return min(self._sim.hands, key=lambda hand: length(hand.ready[:3] - item.position))

    def _glide(self, goals: Goals) -> Steps:
        starts = {hand: hand.goal.copy() for hand in goals}
        distance = max(length(goals[hand] - start) for hand, start in starts.items())
        for share in _eased(max(_FEWEST_STEPS, round(CONTROL_HZ * distance / _METRES_A_SECOND))):
            for hand, start in starts.items():
                hand.aim(start + share * (goals[hand] - start))
            yield


def _eased(steps: int) -> Iterator[float]:
    return ((1 - math.cos(math.pi * step / steps)) / 2 for step in range(1, steps + 1))
