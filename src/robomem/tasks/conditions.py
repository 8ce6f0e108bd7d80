"""The conditions that episodes are played under: a split, or a user's own look, and a detail.

A look is drawn from the task's id and the seed, apart from what is hidden. The test pools share no
pattern, colour, clutter, sentence or range with the training pools, and the test cameras move
further than training's augmentation can imitate. `sensor` is no part of `unseen`, in whose dimmest
light it would hide cues. Items, lamps, and fixtures that an instruction may name by colour are
never repainted.
"""

import zlib
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from robomem.core.errors import InputError, unknown_choice
from robomem.core.files import read_yaml
from robomem.core.validation import validated
from robomem.migrations.splits import CAMERAS_OF_VERSION_1
from robomem.sim.looks.look import DETAILS, Detail, Look
from robomem.sim.looks.pool import LookPool
from robomem.tasks.definition import Task
from robomem.tasks.wording.pools import Wording, reworded

LOOK_FORMAT = 1
DEFAULT_DETAIL: Detail = "full"
# `unseen` is all of these. With `sensor` too, cues would be lost in its dimmest light.
_UNSEEN = ("light", "surfaces", "camera", "clutter", "wording")
TEST_SPLITS = (*_UNSEEN, "unseen", "sensor")  # never to be trained on
SPLITS = ("standard", "varied", *TEST_SPLITS)
_VERSIONS = {"camera": 2, "unseen": 2}  # the others are at 1. Raise one when its pools change
_FOLDER = Path(__file__).parent / "splits"


class LookFile(LookPool):
    """A split as it is written in YAML: the pools that looks are drawn from, and the wording."""

    format: Annotated[int, Field(ge=1)] = LOOK_FORMAT
    wording: Wording = "standard"

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, data: Any) -> Any:
        version = data.get("format") if isinstance(data, dict) else None
        if isinstance(version, int) and version > LOOK_FORMAT:
            raise ValueError(f"format {version} needs a newer robomem: this reads {LOOK_FORMAT}")
        return data

    @classmethod
    def from_file(cls, path: Path) -> Self:
        return validated(cls, read_yaml(path), path)


class Conditions(BaseModel):
    """All that an episode depends on besides its task and seed. Make one with `parse`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    split: str = "standard"  # one of SPLITS, or the name of a user's file
    detail: Detail = "fast"  # which is that of files that name none. `parse` gives the default
    # Of a built-in split's pools. What was stored without one has the first.
    version: int = Field(default=1, ge=1, exclude_if=lambda version: version == 1)
    # A user's file, whole, so that results and stores do not depend on it.
    look_file: LookFile | None = Field(default=None, exclude_if=lambda file: file is None)

    @model_validator(mode="after")
    def _known_split(self) -> Self:
        if self.look_file is None and self.split not in SPLITS:
            raise unknown_choice("split", self.split, SPLITS)
        if self.version > _VERSIONS.get(self.split, 1):
            raise ValueError(f"version {self.version} of {self.split} needs a newer robomem")
        return self

    @classmethod
    def parse(
        cls, split: "str | Path | Conditions" = "standard", detail: str | None = None
    ) -> "Conditions":
        """Check the options --split and --detail.

        Args:
            split: A split's name, a look's YAML file, or conditions already made.
            detail: fast or full. If left out it is full, or that of conditions already made.
        """
        if detail is not None and detail not in DETAILS:
            raise unknown_choice("detail", detail, DETAILS)
        if isinstance(split, Conditions):
            conditions = split
        elif (path := Path(str(split).strip())).suffix.lower() in (".yaml", ".yml"):
            conditions = cls(split=path.name, look_file=LookFile.from_file(path.expanduser()))
        elif str(path) in SPLITS:
            conditions = cls(split=str(path), version=_VERSIONS.get(str(path), 1))
        else:
            raise unknown_choice("split", split, [*SPLITS, "or the path of a .yaml file"])
        usual = split.detail if isinstance(split, Conditions) else DEFAULT_DETAIL
        return conditions.model_copy(update={"detail": detail or usual})

    def __str__(self) -> str:
        version = [f"version {self.version}"] * (self.version < _VERSIONS.get(self.split, 1))
        detail = [f"{self.detail} detail"] * (self.detail != DEFAULT_DETAIL)
        return ", ".join([self.split, *version, *detail])

    @property
    def is_default(self) -> bool:
        return self == Conditions.parse()

    @property
    def is_plain(self) -> bool:
        """Whether it is the standard look at fast detail, which a stored file need not name."""
        return self == Conditions()

    @property
    def is_held_out(self) -> bool:
        """Whether it draws on a test pool, so that training on it would spoil that test."""
        return self.split in TEST_SPLITS or self.pools.wording == "test"

    @property
    def pools(self) -> LookFile:
        return self.look_file or _built_in(self.split, self.version)

    def look(self, task_id: str, seed: int, draw: int = 0) -> Look:
        """The look of an episode. Each further `draw` is another look for the same episode."""
        if min(seed, draw) < 0:
            raise InputError(f"A look's seed and draw cannot be negative: got {seed} and {draw}.")
        return self.pools.draw([zlib.crc32(task_id.encode()), seed, draw])

    def worded(self, task: Task) -> Task:
        """The task, with the instructions that these conditions draw from.

        A task with no paraphrases is an error under a test wording, and a warning otherwise.
        """
        return reworded(task, self.pools.wording)


@cache
def _built_in(split: str, version: int) -> LookFile:
    names = {"standard": (), "unseen": _UNSEEN}.get(split, (split,))
    files = [read_yaml(_FOLDER / f"{name}.yaml") for name in names]
    pools = {key: part for file in files for key, part in file.items()}
    is_outdated = version < _VERSIONS.get(split, 1)
    return LookFile.model_validate(pools | CAMERAS_OF_VERSION_1 if is_outdated else pools)
