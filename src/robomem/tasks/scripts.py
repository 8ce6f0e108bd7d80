"""The plans that have to be worked out from what the seed drew, and cannot be written in YAML."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from robomem.sim.simulation import AWAY
from robomem.tasks.definition import Task

Variables: TypeAlias = Mapping[str, str]

ROLES = ("first", "second", "third")
BINS = ("left bin", "middle bin", "right bin")
SHELVES = ("bottom shelf", "top shelf")
SPOTS = ("left spot", "middle spot", "right spot")
JARS = ("peanuts", "jelly beans")
COUNTS = {"one scoop": 1, "two scoops": 2, "three scoops": 3}
_ITEMS_A_BIN = 3


class Script:
    """By itself, a task whose plan is written in its file."""

    rules = (
        "Do only these steps, in this order, and lift things to move them. After every pick, "
        "placement, pour, opening and closing, hold the hand at its rest pose for a second."
    )

    def deal(self, task: Task, rng: np.random.Generator) -> Variables:
        """The cast: which items take part. It is plain to see, so twins share it."""
        return {}

    def starts(self, drawn: Variables) -> Mapping[str, str]:
        return {}

    def requests(self, drawn: Variables) -> list[Variables]:
        """Further variables, for each prompt of the episode in turn."""
        return [{}]

    def plan(self, task: Task, drawn: Variables) -> list[str]:
        return task.plan

    def stages(self, drawn: Variables) -> list[str] | None:
        """The points to be earned, if they are not the plan's steps."""
        return None


class Search(Script):
    rules = (
        "Do not look into a bin that you know does not hold it, and go straight to it if you have "
        "seen it. Lift nothing else. After every look and placement, hold the hand at its rest "
        "pose for a second."
    )

    def deal(self, task: Task, rng: np.random.Generator) -> Variables:
        items = rng.permutation(list(task.items)).tolist()
        others = items[len(ROLES) :][: rng.integers(3)]
        return dict(zip(ROLES, items, strict=False)) | {
            item: BINS[rng.integers(len(BINS))] for item in others
        }

    def starts(self, drawn: Variables) -> Mapping[str, str]:
        starts = {drawn[role]: drawn[f"{role} bin"] for role in ROLES}
        for item in (name for name in drawn if name.endswith("block")):
            roomy = [one for one in BINS if list(starts.values()).count(one) < _ITEMS_A_BIN]
            starts[item] = drawn[item] if drawn[item] in roomy else roomy[0]
        return starts

    def requests(self, drawn: Variables) -> list[Variables]:
        return [{"wanted": drawn[role]} for role in ROLES]

    def plan(self, task: Task, drawn: Variables) -> list[str]:
        lines, seen = [], 0
        for role in ROLES:
            needed = BINS.index(drawn[f"{role} bin"]) + 1
            lines += [f"look in {one}" for one in BINS[seen:needed]]
            lines += [f"pick {drawn[role]}", f"place {drawn[role]} in white bin"]
            seen = max(seen, needed)
        return lines

    def stages(self, drawn: Variables) -> list[str]:
        points = ("retrieve the {}", "find the {} with no needless look")
        return [point.format(drawn[role]) for role in ROLES for point in points]


class Scoops(Script):
    rules = (
        "A scoop that comes up empty does not count. Put the scoop back on its mat to finish. "
        "After the pick and after every scoop, hold the hand at its rest pose for a second."
    )

    def plan(self, task: Task, drawn: Variables) -> list[str]:
        lines: list[str] = []
        for jar in JARS:
            left = COUNTS[drawn[jar]]
            while left:
                lines.append(f"scoop {jar} into {drawn[f'bowl.{jar}']}")
                left -= len(lines) not in misses_of(drawn)
        return ["pick scoop", *lines, "place scoop on mat"]

    def stages(self, drawn: Variables) -> list[str]:
        return [*(f"exactly {drawn[jar]} of {jar}" for jar in JARS), "place scoop on mat"]


class Dust(Script):
    rules = (
        "Have both items off the shelves at once, and dust only a bare shelf. After every pick, "
        "placement and dusting, hold the hand at its rest pose for a second."
    )

    def deal(self, task: Task, rng: np.random.Generator) -> Variables:
        pool = [item for item, start in task.items.items() if start == AWAY]
        return dict(zip(ROLES[:2], rng.permutation(pool).tolist(), strict=False))

    def starts(self, drawn: Variables) -> Mapping[str, str]:
        return {drawn[role]: drawn[f"shelf.{role}"] for role in ROLES[:2]}

    def plan(self, task: Task, drawn: Variables) -> list[str]:
        item_of = {shelf: item for item, shelf in self.starts(drawn).items()}

        def carry(shelf: str, to: str) -> list[str]:
            return [f"pick {item_of[shelf]}", f"place {item_of[shelf]} on {to}"]

        return [
            *(line for shelf in SHELVES for line in carry(shelf, "board")),
            "pick duster",
            *(f"dust {shelf}" for shelf in SHELVES),
            "place duster on mat",
            *(line for shelf in SHELVES for line in carry(shelf, shelf)),
        ]

    def stages(self, drawn: Variables) -> list[str]:
        points = ("dust the {} once", "put the {}'s item back")
        return [point.format(shelf) for point in points for shelf in SHELVES]


class Brush(Script):
    def starts(self, drawn: Variables) -> Mapping[str, str]:
        return dict(zip(self._row(drawn), SPOTS, strict=True))

    def plan(self, task: Task, drawn: Variables) -> list[str]:
        row = self._row(drawn)
        waiting, lines = set(row), []
        for swap in (drawn["first swap"], drawn["second swap"], ""):
            leftmost = next(dish for dish in row if dish in waiting)
            waiting.remove(leftmost)
            lines += [f"brush {leftmost}", *([_swap(row, swap)] if swap else [])]
        hand_over = ["pick brush with left arm", "place brush on mat", "pick brush with right arm"]
        return [*hand_over, *lines, "place brush in tray"]

    def _row(self, drawn: Variables) -> list[str]:
        return [f"{colour} dish" for colour in drawn["row"].split()]


class Shell(Script):
    def plan(self, task: Task, drawn: Variables) -> list[str]:
        row = ["ruby" if spot == drawn["under"] else "" for spot in SPOTS]
        swaps = [_swap(row, swap) for swap in drawn["swaps"].split(", ")]
        return [
            f"demonstrator lifts cup from {drawn['under']}",
            *swaps,
            f"pick cup from {SPOTS[row.index('ruby')]} with left arm",
            "place cup on mat",
            "pick ruby with right arm",
            "place ruby in tray",
        ]


def misses_of(drawn: Variables) -> frozenset[int]:
    return frozenset(int(word) for word in drawn.get("empty dips", "").split() if word.isdecimal())


def _swap(row: list[str], sides: str) -> str:
    """Swap two entries of the row, named as in "left middle", and return the plan's line."""
    first, second = (SPOTS.index(f"{side} spot") for side in sides.split())
    row[first], row[second] = row[second], row[first]
    return f"demonstrator swaps {SPOTS[first]} and {SPOTS[second]}"


_SCRIPTS = {None: Script(), "search": Search(), "scoops": Scoops(), "dust": Dust()}
_SCRIPTS |= {"brush": Brush(), "shell": Shell()}


def script_of(task: Task) -> Script:
    return _SCRIPTS[task.script]
