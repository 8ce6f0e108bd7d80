"""The adapter for RoboMemArena's evaluator, which plays on after an episode in which it raised."""

import runpy
import socket
import sys
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from mock_openpi import running

from robomem.serving.served_agent import ServedAgent
from robomem.serving.server import open_server

IMAGE = np.zeros((16, 16, 3), np.uint8)
SEEN = {"observation/image": IMAGE, "observation/wrist_image": IMAGE}
SEEN |= {"observation/state": np.zeros(8, np.float32)}


class Fragile:
    def reset(self):
        self.calls = 0

    def act(self, observation):
        assert observation["prompt"] != "break"
        self.calls += 1
        return np.full((1, 7), self.calls)


@pytest.fixture
def build_adapter(monkeypatch):
    monkeypatch.setitem(sys.modules, "policy_adapter", SimpleNamespace(BasePolicyAdapter=object))
    path = Path(__file__).parents[2] / "examples/robomemarena_adapter.py"
    return runpy.run_path(str(path))["build_adapter"]


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return unused.getsockname()[1]


def serve(port):
    return running(open_server(ServedAgent(Fragile, port=port, connections=2)))


def ask(adapter, prompt="go"):
    adapter.observe(SEEN, prompt, 16)
    return adapter.infer_actions(SEEN, prompt, 16)[0, 0]


def test_a_failed_episode_or_a_late_server_does_not_fail_the_next_episode(build_adapter, port):
    with ExitStack() as stack:
        late = threading.Timer(0.3, lambda: stack.enter_context(serve(port)))
        adapter = build_adapter(address=f"ws://127.0.0.1:{port}")
        late.start()
        adapter.reset()
        late.join()
        with closing(adapter):
            assert [ask(adapter), ask(adapter)] == [1, 2]
            with pytest.raises(RuntimeError, match="AssertionError"):
                ask(adapter, "break")
            adapter.reset()
            assert ask(adapter) == 1


def test_a_server_that_stays_away_ends_the_evaluation(build_adapter, port):
    with pytest.raises(RuntimeError, match="No robomem server answers"):
        build_adapter(address=f"ws://127.0.0.1:{port}", timeout=0.1).reset()
