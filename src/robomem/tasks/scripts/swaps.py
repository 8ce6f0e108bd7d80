"""The two-arm tasks in which a demonstrator swaps things, so that the plan must follow them."""

from collections.abc import Iterator, Mapping

from robomem.tasks.scripts import Line, Script, Variables

_SPOTS = ("left spot", "middle spot", "right spot")


class Brush(Script):
    def starts(self, drawn: Variables) -> Mapping[str, str]:
        return dict(zip(self._row(drawn), _SPOTS, strict=True))

    def plan(self, drawn: Variables) -> Iterator[Line]:
        yield from ("pick brush with left arm", "place brush on mat", "pick brush with right arm")
        row = self._row(drawn)
        waiting = set(row)
        for swap in (drawn["first swap"], drawn["second swap"], ""):
            leftmost = next(dish for dish in row if dish in waiting)
            waiting.remove(leftmost)
            yield f"brush {leftmost}"
            if swap:
                yield _swap(row, swap)
        yield "place brush in tray"

    def _row(self, drawn: Variables) -> list[str]:
        return [f"{colour} dish" for colour in drawn["row"].split()]


class Shell(Script):
    def plan(self, drawn: Variables) -> Iterator[Line]:
        row = ["ruby" if spot == drawn["under"] else "" for spot in _SPOTS]
        yield "demonstrator lifts cup from {under}"
        yield from [_swap(row, swap) for swap in drawn["swaps"].split(", ")]
        yield f"pick cup from {_SPOTS[row.index('ruby')]} with left arm"
        yield from ("place cup on mat", "pick ruby with right arm", "place ruby in tray")


def _swap(row: list[str], sides: str) -> str:
    """Swap two entries of the row, named as in "left middle", and return the plan's line."""
    first, second = (_SPOTS.index(f"{side} spot") for side in sides.split())
    row[first], row[second] = row[second], row[first]
    return f"demonstrator swaps {_SPOTS[first]} and {_SPOTS[second]}"
