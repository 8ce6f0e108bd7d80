"""Reading JSON files that users or other tools wrote."""

import json
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator

from robomem.core.errors import InputError
from robomem.core.validation import validated

MAX_JSON_DEPTH = 64


def parse_json(text: str | bytes) -> Any:
    """Like `json.loads`, but repeated keys and deep nesting raise a `ValueError` too."""
    too_deep = ValueError(f"it is nested more than {MAX_JSON_DEPTH} levels deep")
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        level = [child for parent in level for child in _children(parent)]
    if level:
        raise too_deep
    return value


def _children(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list) else ()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {key!r} is given twice")
        fields[key] = value
    return fields


def read_json(path: Path) -> Any:
    try:
        return parse_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error


class JsonFile(BaseModel):
    """A JSON object whose format allows extra keys, such as notes."""

    model_config = ConfigDict(frozen=True)

    @classmethod
    def read(cls, path: Path) -> Self:
        return validated(cls, read_json(path), path)


class TypedJsonFile(JsonFile):
    """One that people type, where an extra key much like a missing one is a slip."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_misspelt_keys(cls, value: Any) -> Any:
        if isinstance(value, dict):
            missing = cls.model_fields.keys() - value.keys()
            for key in value.keys() - cls.model_fields.keys():
                if close := get_close_matches(key.lower(), missing, n=1, cutoff=0.8):
                    raise ValueError(f"unknown key {key!r}. Did you mean {close[0]!r}?")
        return value
