"""Word vectors that give a planner some knowledge of English.

They are distilled from all-MiniLM-L6-v2. Checkpoints were trained against this very table, so it
never changes.
"""

import zlib
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from torch import Tensor

ENGLISH_FILE = Path(__file__).with_name("english.safetensors")
VECTOR_SIZE, LEVELS_A_UNIT = 48, 32
_ENDINGS = ("", "s", "es", "ed", "d", "ing", "ly")


@cache
def english() -> tuple[dict[str, int], Tensor]:
    """Each word's row, and the table. Row 0 is all zeros, for a word that it lacks."""
    with safe_open(ENGLISH_FILE, "pt") as file:
        words, levels = file.metadata()["words"].split(), file.get_tensor("vectors")
    rows = {word: row for row, word in enumerate(words, 1)}
    return rows, torch.cat([torch.zeros(1, VECTOR_SIZE), levels / LEVELS_A_UNIT])


@lru_cache(maxsize=65536)
def word_vector(word: str) -> NDArray[np.float32]:
    """The vector of a word or of its stem. Any other word has a fixed random one of its own."""
    rows, table = english()
    for ending in _ENDINGS:
        if row := rows.get(word.removesuffix(ending)):
            return table[row].numpy()
    # The legacy generator, since its numbers are the same in every version of NumPy.
    return np.random.RandomState(zlib.crc32(word.encode())).randn(VECTOR_SIZE).astype(np.float32)
