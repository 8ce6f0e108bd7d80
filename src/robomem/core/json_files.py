"""Reading JSON files that users or other tools wrote."""

import json
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from robomem.core.errors import InputError, invalid_file


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error


class JsonFile(BaseModel):
    """A JSON object whose format allows extra keys, such as notes."""

    model_config = ConfigDict(frozen=True)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(read_json(path))
        except ValidationError as error:
            raise invalid_file(path, error) from error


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
