"""Rates, keys and array types that policies, tasks and datasets agree on."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Image: TypeAlias = NDArray[np.uint8]
Observation: TypeAlias = dict[str, Any]

CONTROL_HZ = 20
ACTION_SIZE = 7
STATE_SIZE = 8

STATE_KEY = "observation/state"
PROMPT_KEY = "prompt"
CAMERA_KEYS = {"scene": "observation/image", "wrist": "observation/wrist_image"}

EVALUATION_SEEDS = range(0, 50)
VALIDATION_SEEDS = range(50, 100)
FIRST_DEMONSTRATION_SEED = 100
