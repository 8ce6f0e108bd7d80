"""Writing files so that a kill never leaves half of one, and reading those that users write."""

import json
import os
import re
import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from robomem.core.cut_text import cuts_in
from robomem.core.errors import InputError

MAX_YAML_BYTES = 64 * 1024
MAX_YAML_DEPTH = 10
_TAG = "tag:yaml.org,2002:"
_PASSED_ON = ("arguments", "request_fields")  # to other programs, in which case may matter


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Absolute, because FFmpeg and Arrow take a relative path with a colon for a URL.
    scratch = path.absolute().with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8. The bytes of a file name that is not UTF-8 are spelt out, as in `\\udcff`."""
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


class _StrictLoader(yaml.SafeLoader):
    """Reads what people mean to type, and refuses what YAML 1.1 would change or drop in silence.

    Aliases and deep nesting are refused too, because they let a small file explode.
    """

    depth, is_prose = 0, False

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if self.check_event(yaml.AliasEvent):
            raise _problem(event, "aliases are not supported")
        if self.depth >= MAX_YAML_DEPTH:
            raise _problem(event, f"nested more than {MAX_YAML_DEPTH} levels deep")
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_document(self, node: Any) -> Any:
        self._refuse_repeated_keys(node, ignore_case=True)
        for text, problem in cuts_in(node, node.start_mark.buffer, self.is_prose):
            raise _problem(text, problem)
        return super().construct_document(node)

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError) as error:  # such as `!!int ten`
            kind = node.tag.removeprefix(_TAG)
            raise _problem(node, f"{reprlib.repr(node.value)} is not a valid {kind}") from error

    def construct_text(self, node: Any) -> Any:
        return self.construct_scalar(node)

    def construct_number(self, node: Any) -> Any:
        text = self.construct_scalar(node)
        if ":" in text:  # 10:30 would be 630
            return text
        if not node.tag.endswith("int"):
            return self.construct_yaml_float(node)
        number = self.construct_yaml_int(node)
        if re.fullmatch(r"[-+]?0[0-9]+", digits := text.replace("_", "")) and number != int(digits):
            advice = f"Write {int(digits)}, or put quotes around it if it is text"
            raise _problem(node, f"the leading 0 makes {text} octal, for {number}. {advice}")
        return number

    def _refuse_repeated_keys(self, node: Any, ignore_case: bool) -> None:
        if isinstance(node, yaml.SequenceNode):
            for entry in node.value:
                self._refuse_repeated_keys(entry, ignore_case)
        elif isinstance(node, yaml.MappingNode):
            self.flatten_mapping(node)
            seen: dict[Any, str] = {}
            for key, value in node.value:
                if not isinstance(key, yaml.ScalarNode):
                    raise _problem(key, "a key must be a name. Put quotes around text with braces")
                name = self.construct_object(key)
                if ignore_case and isinstance(name, str):
                    name = " ".join(name.casefold().split())
                if name in seen:
                    first = "" if seen[name] == key.value else f", first as {seen[name]!r}"
                    raise _problem(key, f"the key {key.value!r} is given twice{first}")
                seen[name] = key.value
                self._refuse_repeated_keys(value, ignore_case and name not in _PASSED_ON)


_StrictLoader.add_constructor(_TAG + "int", _StrictLoader.construct_number)
_StrictLoader.add_constructor(_TAG + "float", _StrictLoader.construct_number)
_StrictLoader.add_constructor(_TAG + "timestamp", _StrictLoader.construct_text)


def _problem(where: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=where.start_mark)


def read_yaml(path: Path, is_prose: bool = False) -> Any:
    """Load a user's YAML file. Dates and times stay text. Pass the result to `validated`.

    With `is_prose`, every value is taken for a sentence, which a comma or a # must not cut short.
    """
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_YAML_BYTES // 1024} KiB.")
        loader = _StrictLoader(path.read_bytes())
        loader.name, loader.is_prose = str(path), is_prose
        return loader.get_single_data()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path} is not UTF-8 text: {error}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}{_unseen_cause(path)}") from error


def _unseen_cause(path: Path) -> str:
    """Text that is pasted from a web page can hold spaces that YAML takes for letters."""
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if "\N{NO-BREAK SPACE}".encode() in line:
            return f"\nLine {number} has a no-break space. Type a plain one in its place."
    return ""


def overlay(value: Any, change: Any) -> Any:
    """`value`, with whatever `change` gives at any depth in place of its own."""
    if isinstance(value, dict) and isinstance(change, dict):
        return value | {key: overlay(value.get(key), new) for key, new in change.items()}
    return change
