"""The replies that a model may give when its subtask must be on a list."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from robomem.core.planning import Reply
from robomem.models.vlm.inputs import VlmInputs
from robomem.models.vlm.settings import VlmSettings

# For each token that may come next, what may follow it. It is empty where a reply ends.
_Node: TypeAlias = dict[int, "_Node"]

_EMPTY_LIST = " []}"
_TERSE = re.compile(r"(?:-|\[([\d,]+)\]) (.+)\n", re.DOTALL)


class ReplyGrammar:
    """A graph of tokens, whose paths are the replies: a subtask, and rising window positions.

    A reply is tokenized piece by piece, such as `[`, `2,`, `3]` and ` pick butter`, so that the
    graph need not spell out every list.
    """

    def __init__(self, inputs: VlmInputs, settings: VlmSettings) -> None:
        self._inputs, self._settings = inputs, settings
        self._before = inputs.reply_frame()[0]
        self._start: _Node = {}
        self._offered: set[int] = set()
        middle: _Node = {}
        if settings.terse:
            self._add_lists(self._start, middle)
            for subtask in settings.subtasks:
                self._add(middle, self._subtask(subtask), {})
        else:
            for subtask in settings.subtasks:
                self._add(self._start, self._subtask(subtask), middle)
            self._add_lists(middle, {})
        self.vocabulary = sorted(self._offered)  # of all replies
        self.columns = {token: column for column, token in enumerate(self.vocabulary)}

    def options(self, reply: Sequence[int]) -> list[int]:
        """The tokens that may follow the start of a reply. There are none once it is whole."""
        node = self._start
        for token in reply:
            node = node[token]
        return sorted(node)

    def tokens(self, reply: Reply) -> list[int]:
        last = len(reply.positions) - 1
        listed = [self._entry(one, at == 0, at == last) for at, one in enumerate(reply.positions)]
        listed, subtask = listed or [self._no_entries], self._subtask(reply.subtask)
        pieces = [*listed, subtask] if self._settings.terse else [subtask, *listed]
        return [token for piece in pieces for token in self._inputs.tokenize(piece)]

    @property
    def _no_entries(self) -> str:
        # Whether to nominate at all is then one choice, however unsure the position is.
        return "-" if self._settings.terse else _EMPTY_LIST

    def _entry(self, position: int, is_first: bool, is_last: bool) -> str:
        space, end = ("", "]") if self._settings.terse else (" ", "]}")
        return f"{space}{'[' * is_first}{position}{end if is_last else ','}"

    def _subtask(self, subtask: str) -> str:
        if self._settings.terse:
            return f" {subtask}\n"
        return self._before + self._settings.prompt.reply(subtask, []).removesuffix(_EMPTY_LIST)

    def _add_lists(self, start: _Node, end: _Node) -> None:
        window = self._settings.memory.window_length
        after: list[_Node] = [start, *({} for _ in range(1, window))]
        self._add(start, self._no_entries, end)
        for earlier, node in enumerate(after):
            for position in range(earlier + 1, window + 1):
                self._add(node, self._entry(position, node is start, is_last=True), end)
                if position < window:
                    self._add(node, self._entry(position, node is start, False), after[position])

    def _add(self, node: _Node, piece: str, then: _Node) -> None:
        *leading, last = self._inputs.tokenize(piece)
        for token in leading:
            node = node.setdefault(token, {})
        node[last] = then
        self._offered.update([*leading, last])


def parse_terse_reply(text: str) -> Reply | None:
    """`[2,3] pick butter` or `- pick butter`, and a newline. None if it was cut short."""
    match = _TERSE.fullmatch(text)
    return match and Reply(match[2], [int(one) for one in re.findall(r"\d+", match[1] or "")])
