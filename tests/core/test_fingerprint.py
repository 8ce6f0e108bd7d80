import re
import socket
import subprocess
import sys

import pytest
import torch

from robomem.core.fingerprint import UNKNOWN, fingerprints

PROGRAM = """
import dataclasses, enum, functools, logging, re, collections
import numpy as np
from robomem.core.fingerprint import fingerprints

class Mode(enum.Enum):
    FAST = 1

@dataclasses.dataclass
class Config:
    names: set
    mode: Mode = Mode.FAST

Pair = collections.namedtuple("Pair", "a b")

@functools.cache
def helper(): return 1

class Part:
    __slots__ = ("config", "rest")
    def __init__(self):
        self.config = Config({"a", "b", "c", "d"})
        self.rest = [self.act, Pair(1, 2), re.compile("a"), logging.getLogger(), np.float32(1),
                     collections.deque([1]), np.random.RandomState(0), lambda: helper()]
    @property
    def size(self): return 1
    @staticmethod
    def act(): return "x" in {"x", "y", "z"}

print(fingerprints(Part()))
"""


def test_an_object_has_the_same_digests_in_every_process():
    command = [sys.executable, "-c", PROGRAM]
    first, second = (subprocess.check_output(command, text=True) for _ in range(2))
    assert first == second
    assert UNKNOWN not in first
    assert {"Part().config", "Part.size", "Mode.FAST"} <= set(re.findall(r"'([\w().]+)':", first))


class Holder:
    def __init__(self, held):
        self.held = held


def network(seed, dtype=torch.float32):
    torch.manual_seed(seed)
    return torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.BatchNorm1d(2)).to(dtype)


@pytest.mark.parametrize(
    "make",
    [
        network,
        lambda seed: network(seed, torch.bfloat16),
        lambda seed: torch.Generator().manual_seed(seed),
        lambda seed: {"deep": [(network(seed).forward,)]},
        lambda seed: torch.no_grad()(lambda: seed),
    ],
)
def test_equal_objects_are_the_same_and_others_are_not(make):
    first, again, other = (fingerprints(Holder(make(seed))) for seed in (0, 0, 1))
    assert first == again != other
    assert UNKNOWN not in first.values()


def test_what_cannot_be_read_is_unknown():
    with socket.socket() as link:
        assert fingerprints(Holder([link]))["Holder().held"] == UNKNOWN
