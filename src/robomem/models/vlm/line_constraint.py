"""Which tokens may come next, in a reply whose every line is chosen from a list."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from robomem.core.chat import LineOptions


class _Path(NamedTuple):
    lines: tuple[str, ...]  # with the one that is being written
    tokens: Sequence[int]  # that remain of it


class LineConstraint:
    """Follows one reply, a token at a time. `opening` is what the first line is written after."""

    def __init__(
        self, options: LineOptions, tokenize: Callable[[str], list[int]], opening: str, end: int
    ) -> None:
        self._options, self._tokenize, self._opening, self._end = options, tokenize, opening, end
        self.lines: tuple[str, ...] = ()  # the whole ones so far
        self._paths, self._taken = self._paths_after(()), 0

    def allowed(self, reply: Sequence[int]) -> list[int]:
        """The tokens that may follow `reply`, which must extend the last one that was given."""
        for token in reply[self._taken :]:
            self._take(token)
        self._taken = len(reply)
        return sorted({path.tokens[0] for path in self._paths})

    def _take(self, token: int) -> None:
        """One line may be the start of another, so a whole line leaves both paths open."""
        paths = []
        for lines, (first, *rest) in self._paths:
            if first == token and rest:
                paths.append(_Path(lines, rest))
            elif first == token != self._end:
                self.lines = lines
                paths += self._paths_after(lines)
        self._paths = paths

    def _paths_after(self, lines: tuple[str, ...]) -> list[_Path]:
        following, can_end = self._options(lines)
        before = "\n" if lines else self._opening
        paths = [_Path((*lines, line), self._tokenize(before + line)) for line in following]
        return [*paths, _Path(lines, [self._end])] if can_end or not paths else paths
