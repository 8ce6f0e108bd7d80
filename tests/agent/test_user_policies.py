import sys
import zlib
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest
import torch
from agents import simulated
from scipy.spatial.transform import Rotation

from robomem.agent.adapter_observation import adapter_observation
from robomem.agent.simulation import SimulatedSenses
from robomem.agent.views import GivenObservation, View
from robomem.core.errors import InputError
from robomem.evaluation.episode import play_episode
from robomem.models.shipped import SHIPPED
from robomem.tasks.env import TaskEnv

ADAPTER = """
from dataclasses import dataclass
import numpy as np
from neighbouring_base import BasePolicyAdapter

@dataclass
class Mine(BasePolicyAdapter):
    speed: "float" = 0.0

    def infer_actions(self, obs, prompt, resize_size):
        return np.full((50, 7), self.speed)

def build_adapter(**kwargs):
    return Mine(**kwargs)
"""


@pytest.fixture(scope="module")
def env():
    with closing(TaskEnv("25", cameras=False, max_steps=12)) as env:
        yield env


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return tmp_path


@pytest.mark.parametrize("name", ["oracle", "blind", "perfect-reader", "idle", "random", *SHIPPED])
def test_a_built_in_policy_forgets_earlier_episodes(env, name):
    policy = simulated(name)
    first, _, again = (play_episode(env, policy, seed)[0] for seed in (0, 1, 0))
    assert first.outcome == "timeout"
    assert first == again


def test_grasp_noise_reaches_the_executor(env, monkeypatch):
    monkeypatch.setattr(env, "max_steps", 60)  # past the opening pause
    drivers = [simulated("oracle", grasp_noise=noise) for noise in [(0, 0), (5, 10)]]
    exact, noisy = (play_episode(env, driver, 0)[1] for driver in drivers)
    assert not np.array_equal(exact, noisy)


@pytest.mark.parametrize(
    ("view", "images"),
    [
        ({}, {"observation/image": 256, "observation/wrist_image": 256}),
        ({"cameras": ("wrist",), "image_size": 48}, {"observation/wrist_image": 48}),
        ({"cameras": ()}, {}),
    ],
)
def test_a_policy_sees_only_what_it_asks_for_when_its_chunk_ends(env, view, images):
    seen, chunk = [], np.linspace(-1, 1, 35, dtype=np.float32).reshape(5, 7)

    def act(observation):
        seen.append(observation)
        policy.subtask = f"chunk {len(seen)}"
        return chunk

    policy = SimpleNamespace(act=act, **view)
    result, actions = play_episode(env, simulated(policy), 0)
    assert np.array_equal(actions, np.tile(chunk, (3, 1))[:12])
    assert result.timeline == [(0, "chunk 1"), (5, "chunk 2"), (10, "chunk 3")]
    assert type(seen[0]) is dict
    assert seen[0].keys() == {"prompt", "observation/state", *images}
    assert {key: len(seen[0][key]) for key in images} == images


def test_a_chunk_does_not_spill_into_the_next_episode(env):
    chunk = np.linspace(-1, 1, 70).reshape(10, 7)
    policy = simulated(SimpleNamespace(act=lambda observation: chunk, cameras=()), replan=7)
    for _ in range(2):
        _, actions = play_episode(env, policy, 0)
        assert np.allclose(actions, [*chunk[:7], *chunk[:5]])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "returned None"),
        ({"actions": 1}, "returned a dict"),
        (np.zeros((0, 7)), "shape (0, 7)"),
        (np.zeros((2, 10, 7)), "shape (2, 10, 7)"),
        ([[0] * 7, [np.inf] * 7], "NaN or infinity"),
    ],
)
def test_a_malformed_answer_is_an_error(env, answer, message):
    policy = simulated(SimpleNamespace(act=lambda observation: answer, cameras=()))
    result, _ = play_episode(env, policy, 0)
    assert (result.outcome, result.steps) == ("error", 0)
    assert message in result.reason


def test_an_adapter_is_called_in_the_order_of_its_protocol(env):
    calls = []

    def infer_actions(obs, prompt, resize_size):
        calls.append("infer")
        assert (prompt, resize_size) == (obs["prompt"], 256)
        return np.zeros((50, 7))

    adapter = SimpleNamespace(
        infer_actions=infer_actions,
        observe=lambda obs, prompt, resize_size: calls.append("observe"),
        reset=lambda: calls.append("reset"),
        close=lambda: calls.append("close"),
    )
    with closing(simulated(adapter)) as policy:
        assert play_episode(env, policy, 0)[0].outcome == "timeout"
    chunk = ["observe", "infer", *["observe"] * 9]
    assert calls == ["reset", *chunk, *chunk[:3], "close"]


def test_an_adapters_keys_agree_with_each_other_and_hold_no_object(env):
    play_episode(env, simulated("random"), 0)
    obs = adapter_observation(env, 256, ["scene", "wrist"])
    for name, alias, raw in [
        ("observation/image", "base_0_rgb", "agentview_image"),
        ("observation/wrist_image", "right_wrist_0_rgb", "robot0_eye_in_hand_image"),
    ]:
        assert np.array_equal(obs[name], obs[alias])
        assert obs[raw].shape == (480, 640, 3)
        processed = np.array(PIL.Image.fromarray(obs[raw][::-1]).resize((256, 256)))
        assert np.abs(processed.astype(int) - obs[name]).mean() < 3
    assert obs["left_wrist_0_rgb"].shape == (256, 256, 3)
    assert not obs["left_wrist_0_rgb"].any()

    state = obs["observation/state"]
    assert np.allclose(obs["robot0_eef_pos"], state[:3])
    assert np.allclose(obs["robot0_gripper_qpos"], state[6:])
    turn = Rotation.from_quat(obs["robot0_eef_quat"]) * Rotation.from_rotvec(state[3:6]).inv()
    assert turn.magnitude() < 1e-5
    assert all(key.startswith(("robot0_", "agentview_")) for key in obs["_raw_obs"])
    assert obs["_raw_obs"].keys() < obs.keys()


def test_a_part_can_ask_for_robomemarenas_rotation_vector():
    view = View.of(SimpleNamespace(state_rotation="canonical", cameras=()), None)
    env = TaskEnv("10", cameras=False)
    env.reset(seed=0)
    signs = set()
    for turn in [-0.3] * 8 + [0.3] * 16:
        given = env.step([0, 0, 0, turn, 0, 0, 0])[0]
        theirs = Rotation.from_quat(env.sim.arm.quaternion, scalar_first=True).as_rotvec()
        signs.add(theirs[0] > 0)
        for senses in (SimulatedSenses(env), GivenObservation(given)):
            assert np.allclose(senses.observe(view)["observation/state"][3:6], theirs, atol=1e-5)
    assert signs == {True, False}


@pytest.mark.parametrize("name", ["inner/random.py", "inner/random.py:Mine", "my_adapter_module"])
def test_an_adapter_loads_with_its_neighbours_and_arguments(env, folder, monkeypatch, name):
    file = folder / (name.partition(":")[0].removesuffix(".py") + ".py")
    file.parent.mkdir(exist_ok=True)
    file.write_text(ADAPTER)
    file.with_name("neighbouring_base.py").write_text("class BasePolicyAdapter: pass")
    monkeypatch.delitem(sys.modules, "neighbouring_base", raising=False)
    policy = simulated(name, policy_kwargs={"speed": 0.25})
    assert np.array_equal(play_episode(env, policy, 0)[1], np.full((12, 7), 0.25))


def test_every_worker_builds_the_same_random_policy(env, folder):
    (folder / "mine.py").write_text(ADAPTER.replace("**kwargs)\n", "np.random.rand())\n"))
    (folder / "neighbouring_base.py").write_text("class BasePolicyAdapter: pass")
    policies = [simulated("mine.py") for _ in range(2)]
    first, second = (play_episode(env, policy, 0) for policy in policies)
    assert first[1].all()
    assert np.array_equal(first[1], second[1])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def build(:", "SyntaxError"),
        ("import absent_library", "No module named 'absent_library'"),
        ("def built(): pass", "Did you mean 'built'?"),
        ("def build(): pass", "neither act(observation) nor infer_actions"),
        ("def build(): return dict", "not an instance"),
        ("class build: act = print; cameras = ('front',)", "Choose from: scene, wrist"),
        ("class build: act = print; cameras = 'scene'", "must be a tuple"),
        ("class build: act = print; image_size = (96, 96)", "image_size"),
    ],
)
def test_a_policy_that_cannot_load_says_why(folder, source, message):
    (folder / "mine.py").write_text(source)
    with pytest.raises(InputError) as error:
        simulated("mine.py:build")
    assert message in str(error.value)


@pytest.mark.parametrize(
    "form",
    [
        lambda chunk: chunk.bfloat16(),
        lambda chunk: chunk.half().requires_grad_(),
        lambda chunk: chunk[None],
        lambda chunk: list(chunk.requires_grad_()),
    ],
)
def test_a_policy_may_return_what_torch_gives(env, form):
    chunk = torch.arange(84).reshape(12, 7) / 128
    policy = SimpleNamespace(act=lambda observation: form(chunk.clone()), cameras=())
    np.testing.assert_array_equal(play_episode(env, simulated(policy), 0)[1], chunk)


def test_a_policys_random_numbers_tell_nothing_of_what_is_hidden():
    """Twins differ only in what is hidden, and get the same numbers. Other scenes get others."""
    drawn = []
    policy = SimpleNamespace(reset=lambda: drawn.append(np.random.rand()), act=print)
    with TaskEnv("12", cameras=False) as twins, closing(simulated(policy)) as driver:
        for seed, variant in [(0, 0), (0, 1), (1, 0)]:
            twins.reset(seed=seed, options={"variant": variant})
            driver.reset(twins)
        np.random.seed(zlib.crc32(b"policy 12 0"))
    assert drawn[0] == drawn[1] != drawn[2]
    assert drawn[0] != np.random.rand()
