"""Unquoted text in YAML that a comma or a # has cut short: mended, or found if it is unclear."""

import re
from collections.abc import Iterator
from itertools import pairwise

import yaml

# Whatever stands under these keys is a sentence, in which a comma or a # is likely to be meant.
PROSE_KEYS = {
    *("title", "instruction", "instructions", "questions", "paraphrases"),
    *("prompt", "prompts", "setup", "training", "test", "training questions", "test questions"),
}
_COMMENT = re.compile(r"(?P<gap>\s*)#(?P<text>.*)")
_SENTENCE_END = re.compile(r"[.?!\N{IDEOGRAPHIC FULL STOP}][\"')]*$")
_TEXT = "tag:yaml.org,2002:str"
_QUOTE = "Put quotes around the whole text"


def cuts_in(node: yaml.Node, source: str, is_prose: bool) -> Iterator[tuple[yaml.Node, str]]:
    """Yield each text under `node` that may be longer than YAML takes it to be, and why.

    A sentence in [ ] that plainly goes on after its comma is joined again, in place.
    """
    if isinstance(node, yaml.SequenceNode):
        if node.flow_style and is_prose:
            node.value = _rejoined(node.value, source)
            yield from _cut_entries(node)
        for entry in node.value:
            yield from cuts_in(entry, source, is_prose)
    elif isinstance(node, yaml.MappingNode):
        if node.flow_style:
            yield from _cut_values(node, source)
        for key, value in node.value:
            yield from cuts_in(value, source, is_prose or str(key.value).lower() in PROSE_KEYS)
    elif _is_plain(node) and _is_cut_by_comment(node, source, is_prose):
        advice = f"{_QUOTE}, or write a comment as two spaces, a # and a space"
        yield node, f"a # begins a comment, so the text ends at {node.value!r}. {advice}"


def _rejoined(entries: list[yaml.Node], source: str) -> list[yaml.Node]:
    """An entry in lower case goes on from one that began with a capital and has not ended."""
    whole = entries[:1]
    for entry in entries[1:]:
        last = whole[-1]
        is_open = (
            _is_plain(last) and last.value[:1].isupper() and not _SENTENCE_END.search(last.value)
        )
        text = source[last.start_mark.index : entry.end_mark.index]
        if is_open and _is_plain(entry) and not entry.value[:1].isupper() and "#" not in text:
            whole[-1] = yaml.ScalarNode(
                _TEXT, " ".join(text.split()), last.start_mark, entry.end_mark
            )
        else:
            whole.append(entry)
    return whole


def _cut_entries(node: yaml.SequenceNode) -> Iterator[tuple[yaml.Node, str]]:
    for entry, following in pairwise(node.value):
        goes_on = _is_plain(following) and following.value[:1].islower()
        if _is_plain(entry) and (goes_on or not _SENTENCE_END.search(entry.value)):
            advice = f"{_QUOTE}, or around each entry if they are two"
            yield entry, f"in [ ], a comma ends the text at {entry.value!r}. {advice}"


def _cut_values(node: yaml.MappingNode, source: str) -> Iterator[tuple[yaml.Node, str]]:
    """What follows such a comma becomes a key, with no colon after it."""
    for (_, value), (key, _) in pairwise(node.value):
        if _is_plain(value) and not source[key.end_mark.index :].lstrip().startswith(":"):
            yield value, f"in {{ }}, a comma ends the text at {value.value!r}. {_QUOTE}"


def _is_cut_by_comment(node: yaml.Node, source: str, is_prose: bool) -> bool:
    comment = _COMMENT.match(source, node.end_mark.index)
    if comment is None:
        return False
    gap, text = comment["gap"], node.value
    is_tag = bool(comment["text"][:1].strip("# \r\t"))  # as in #2 or #c0ffee
    is_unfinished = not _SENTENCE_END.search(text)
    if "\n" in gap:  # a wrapped line may begin with one
        is_indented = len(gap.rpartition("\n")[2]) >= node.start_mark.column
        return bool(text) and is_prose and is_tag and is_unfinished and is_indented
    if not text:
        return is_tag
    if node.tag != _TEXT:
        return False
    if is_prose or (text[0].isupper() and " " in text):
        return is_tag or (is_unfinished and gap == " ")
    return is_tag and gap == " "


def _is_plain(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.style is None
