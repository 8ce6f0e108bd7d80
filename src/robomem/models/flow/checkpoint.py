"""The description in a learned executor's checkpoint folder. Reading it needs no torch."""

import hashlib
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from robomem.core.errors import InputError
from robomem.core.json_files import JsonFile
from robomem.core.validation import added_field
from robomem.migrations.planners.description import Grounding
from robomem.models.checkpoint import WEIGHTS_FILE, read_versioned
from robomem.models.shipped import SHIPPED_FOLDER

FLOW = "flow"  # as a bare name, the shipped one for the robot, whatever its tasks
GENERAL_FLOW, TWO_ARM_FLOW = "general/flow", "two-arm/flow"
SHIPPED_EXECUTORS: dict[str | Path, Path] = {
    FLOW: SHIPPED_FOLDER / GENERAL_FLOW,
    **{name: SHIPPED_FOLDER / name for name in (GENERAL_FLOW, TWO_ARM_FLOW)},
}
FORMAT_VERSION = 3
EXECUTOR_FILE = "executor.json"
# A number that is nearly always the same would otherwise be scaled up without bound.
_LEAST_SHARE_OF_RANGE = 0.2
METRES = 0.25  # in a pointer's unit of position


class Quantiles(BaseModel):
    """Maps each number's 1st percentile to -1 and its 99th to 1, as pi0.5 does."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    q01: tuple[float, ...]
    q99: tuple[float, ...]

    @classmethod
    def of(cls, rows: NDArray[np.float32]) -> Self:
        low, high = np.quantile(rows, [0.01, 0.99], axis=0)
        lack = np.maximum(_LEAST_SHARE_OF_RANGE * np.ptp(rows, axis=0) - (high - low), 0)
        return cls(q01=(low - lack / 2).tolist(), q99=(high + lack / 2).tolist())

    def __len__(self) -> int:
        return len(self.q01)

    def normalise(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        return (2 * (values - self.q01) / self._spread - 1).astype(np.float32)

    def restore(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        return ((values + 1) / 2 * self._spread + self.q01).astype(np.float32)

    @property
    def _spread(self) -> NDArray[np.float64]:
        return np.subtract(self.q99, self.q01) + 1e-6


class FlowArchitecture(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    image_size: int = Field(default=96, ge=16, multiple_of=16)
    channels: int = Field(default=24, ge=1)  # of each camera's first layer
    keypoints: int = Field(default=16, ge=1)  # of each camera
    features: int = Field(default=64, ge=1)  # of each camera beside its keypoints, and of the text
    blocks: int = added_field(0, ge=0)  # residual blocks of two more convolutions each
    keypoint_features: int = added_field(0, ge=0)  # which tell what lies at each keypoint
    pointer: bool = added_field(False)  # which alone sees the first camera, if there are more
    width: int = Field(default=384, ge=2)
    layers: int = Field(default=3, ge=1)
    horizon: int = Field(default=5, ge=1)  # actions in a chunk


class ExecutorDescription(JsonFile):
    format_version: int = FORMAT_VERSION
    kind: Literal["flow"] = "flow"
    architecture: FlowArchitecture
    cameras: tuple[str, ...] = Field(min_length=1)
    fps: float = Field(gt=0)
    words: tuple[str, ...]  # all that it can read
    state: Quantiles
    actions: Quantiles
    hands: tuple[tuple[int, int, int], ...] = added_field(())  # for a pointer: where in the state
    is_aligned: bool = added_field(False)  # each camera has an aligner
    grounding: Grounding | None = added_field(None)
    trained_on: tuple[str, ...] = added_field(())  # a label for each dataset, its base's included

    def hands_in(self, states: NDArray[np.float32]) -> NDArray[np.float32]:
        """From (steps, state) to (steps, hands, 3), about the middle of where the hands go."""
        indices = np.array(self.hands, int).reshape(-1, 3)
        middle = self.state.restore(np.zeros(len(self.state), np.float32))
        centre = middle[indices].sum(0) / max(len(indices), 1)
        return ((states[:, indices] - centre) / METRES).astype(np.float32)


def executor_folder(name: str | Path) -> Path:
    """`flow` is shipped. `./flow`, like any `Path`, is a folder."""
    return SHIPPED_EXECUTORS.get(name, Path(name))


def read_executor(name: str | Path) -> ExecutorDescription:
    folder = executor_folder(name)
    for file in (EXECUTOR_FILE, WEIGHTS_FILE):
        if not (folder / file).is_file():
            raise InputError(
                f"{folder} is not an executor checkpoint: it has no {file}. Give the --out folder "
                f"of a finished `robomem train executor`."
            )
    read_versioned(folder / EXECUTOR_FILE, FORMAT_VERSION)
    return ExecutorDescription.read(folder / EXECUTOR_FILE)


def executor_digest(name: str | Path) -> str:
    description = read_executor(name).model_dump_json().encode()
    weights = (executor_folder(name) / WEIGHTS_FILE).read_bytes()
    return hashlib.sha256(description + weights).hexdigest()
