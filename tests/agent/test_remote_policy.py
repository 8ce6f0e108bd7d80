import json

import numpy as np
import pytest
from agents import simulated
from mock_openpi import mock_openpi

from robomem.agent.parts.remote_policy import RemoteOptions, RemotePolicy
from robomem.agent.settings.agent_settings import simulated_agent
from robomem.agent.surroundings import Surroundings
from robomem.cli.main import main
from robomem.clients.openpi_client import ServerError
from robomem.core.errors import InputError
from robomem.evaluation.episode import play_episode
from robomem.tasks.env import TaskEnv

STILL = {"actions": np.zeros((10, 7), np.float32), "policy_timing": {"infer_ms": 1.0}}


def remote(address, options):
    return RemotePolicy(address, RemoteOptions.parse(options), None, Surroundings())


def observation():
    image = np.zeros((120, 240, 3), np.uint8)
    image[:, :120] = 255  # the left half
    images = {"observation/image": image, "observation/wrist_image": image // 2}
    return images | {"observation/state": np.arange(8.0), "prompt": "pour"}


def test_a_server_is_evaluated_with_a_key_that_is_saved_nowhere(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENPI_API_KEY", "a-long-secret")
    with mock_openpi(lambda seen: STILL) as server:
        options = ["--tasks", "7", "--episodes", "2", "--max-steps", "20", "--videos", "0"]
        assert main(["eval", "--policy", server.address, *options, "--out", str(tmp_path)]) == 0
    assert len(server.observations) == 4
    assert set(server.observations[0]) == set(observation())
    assert server.keys == ["Api-Key a-long-secret"] * 3  # at loading, and for each episode
    assert json.loads((tmp_path / "summary.json").read_text())["errors"] == 0
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(b"a-long-secret" in path.read_bytes() for path in files)


def test_an_executor_is_prompted_with_the_subtask():
    with (
        mock_openpi(lambda seen: STILL) as server,
        TaskEnv("12", cameras=False, max_steps=10) as env,
    ):
        policy = simulated("oracle", executor=server.address, policy_kwargs={"preset": "libero"})
        result, _ = play_episode(env, policy, 0)
        policy.close()
        assert [seen["prompt"] for seen in server.observations] == [str(env.episode.plan[0])] * 2
    assert result.outcome == "timeout"


def test_libero_images_are_padded_and_mirrored():
    with mock_openpi(lambda seen: STILL) as server:
        policy = remote(server.address, {"preset": "libero"})
        assert policy.act(observation()).shape == (5, 7)
        policy.close()
    image = server.observations[0]["observation/image"]
    assert image.shape == (224, 224, 3)
    assert (image[112, 20, 0], image[112, 200, 0], image[20, 200, 0]) == (0, 255, 0)


def test_droid_has_its_keys_and_a_binary_gripper():
    actions = np.tile([2, -2, 0.3, 0, 0, 0, 0, 0.6], (15, 1))
    with mock_openpi(lambda seen: {"actions": actions}) as server:
        policy = remote(server.address, {"preset": "droid"})
        assert policy.act(observation()).tolist() == [[1, -1, 0.3, 0, 0, 0, 0, 1]] * 8
        policy.close()
    seen = server.observations[0]
    assert seen["observation/joint_position"].tolist() == [0, 1, 2, 3, 4, 5, 6]
    assert seen["observation/gripper_position"].tolist() == [7]
    assert seen["observation/exterior_image_1_left"][112, 20, 0] == 255
    assert seen["observation/wrist_image_left"][112, 20, 0] == 127


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (None, "did not answer in 1 s"),
        ("Traceback\nKeyError: 'state'", "failed: Traceback KeyError: 'state'"),
        ({"action": 1}, "sent no actions, only: action"),
    ],
)
def test_a_fault_is_named_and_the_next_call_works(fault, message):
    replies = iter([fault, STILL])
    with mock_openpi(lambda seen: next(replies)) as server:
        policy = remote(server.address, {"timeout": 1})
        with pytest.raises(ServerError, match=message):
            policy.act(observation())
        assert policy.act(observation()).shape == (10, 7)
        policy.close()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("ws://me:secret@127.0.0.1:1", {}, "no password"),
        ("ws://127.0.0.1:1", {"policy_kwargs": {"preset": "aloha"}}, "'libero' or 'droid'"),
        ("ws://127.0.0.1:1", {"policy_kwargs": {"key": "x"}}, "takes preset, image_size"),
        ("idle", {"executor": "ws://127.0.0.1:1"}, "gives actions itself"),
        ("oracle", {"executor": "ws://127.0.0.1:1", "stalls": 1}, "It is for the executor skills"),
        ("oracle", {"executor": "random"}, "Unknown executor"),
    ],
)
def test_bad_settings_are_refused_before_any_connection(name, options, message):
    with pytest.raises(InputError, match=message):
        simulated_agent(name, **options)
