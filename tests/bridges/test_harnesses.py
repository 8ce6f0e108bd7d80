"""LeRobot's and vla-eval's evaluations. The real ones are opt-in: see docs/ecosystem.md."""

import json
import os
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import yaml
from agents import simulated
from gymnasium.utils.env_checker import check_env

from robomem.bridges.lerobot_env.environment import LeRobotTask
from robomem.core.robot_spec import PANDA_REST_JOINTS
from robomem.evaluation.episode import play_episode
from robomem.tasks.env import TaskEnv


def needs(variable):
    return pytest.mark.skipif(variable not in os.environ, reason=f"{variable} is not set")


@pytest.fixture(scope="module")
def solved():
    with TaskEnv("25", cameras=False) as env:
        result, actions = play_episode(env, simulated("oracle"), 3)
    assert result.success
    return env.task, result, actions


def test_the_lerobot_task_is_the_same_episode(solved):
    task, result, actions = solved
    with closing(LeRobotTask(task, 16, None)) as env:
        check_env(env, skip_render_check=True)
        seen, _ = env.reset(seed=3)
        np.testing.assert_allclose(seen["joint_state"], PANDA_REST_JOINTS, atol=0.05)
        assert seen["force"].shape == (6,)
        assert env.task_description == result.instruction
        successes = [env.step(action)[4]["is_success"] for action in actions]
    assert successes == [False] * (len(actions) - 1) + [True]


RANDOM_ACT = """
from lerobot.configs.types import FeatureType, PolicyFeature
from lerobot.policies.act.configuration_act import ACTConfig
from lerobot.policies.act.modeling_act import ACTPolicy
from lerobot.policies.factory import make_policy, make_pre_post_processors
from robomem.bridges.lerobot_env.config import RobomemEnv

config = ACTConfig(device="cpu", pretrained_backbone_weights=None, dim_model=32, dim_feedforward=32)
make_policy(config, env_cfg=RobomemEnv(image_size=64))
config.input_features["observation.joint_state"] = PolicyFeature(FeatureType.STATE, (7,))
ACTPolicy(config).save_pretrained("act")
for processor in make_pre_post_processors(config):
    processor.save_pretrained("act")
"""


@needs("LEROBOT_PYTHON")
def test_lerobot_eval_runs_episodes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    python = os.environ["LEROBOT_PYTHON"]
    subprocess.run([python, "-c", RANDOM_ACT], check=True)
    options = """--policy.path=act --seed=0 --output_dir=out --eval.n_episodes=2 --eval.batch_size=2
        --env.discover_packages_path=robomem.bridges.lerobot_env --env.type=robomem --env.task=4,7
        --env.image_size=64 --env.max_steps=20 --eval.use_async_envs=false"""
    subprocess.run([python, "-m", "lerobot.scripts.lerobot_eval", *options.split()], check=True)
    report = json.loads(Path("out/eval_info.json").read_text())
    successes = {one["task_group"]: one["metrics"]["successes"] for one in report["per_task"]}
    assert successes == {"4": [False, False], "7": [False, False]}


REPLAY_IN_LEROBOT = """
from importlib.metadata import version
import numpy as np
from lerobot.envs.factory import make_env
from robomem.bridges.lerobot_env.config import RobomemEnv

def first(**options):
    return next(iter(make_env(RobomemEnv(image_size=16, **options), 2, True).values()))[0]

envs = first(task="25")
envs.reset(seed=[3, 4])
print(envs.call("task_description")[0])
print([envs.step(np.stack([one, 0 * one]))[1].tolist() for one in np.load("actions.npy")][-2:])
envs.close()
if not version("lerobot").startswith("0.6"):
    try:
        first(task="where").reset(seed=0)
        print("A prompt that changes was frozen.")
    except RuntimeError as error:
        assert "use_async_envs=false" in str(error), error
"""


@needs("LEROBOT_PYTHON")
def test_lerobots_workers_reward_the_oracles_actions(solved, tmp_path):
    np.save(tmp_path / "actions.npy", solved[2])
    words = [os.environ["LEROBOT_PYTHON"], "-c", REPLAY_IN_LEROBOT]
    printed = subprocess.check_output(words, cwd=tmp_path, text=True)
    assert printed.splitlines() == [solved[1].instruction, "[[0.0, 0.0], [1.0, 0.0]]"]


REPLAYING_SERVER = """
import anyio
import numpy as np
from vla_eval.model_servers.predict import PredictModelServer
from vla_eval.model_servers.serve import serve_async

class Replay(PredictModelServer):
    actions = np.load("actions.npy")

    def predict(self, obs, ctx):
        assert obs["images"]["wrist"].shape == (32, 32, 3) and obs["task_description"]
        return {"actions": self.actions[ctx.step]}

async def main():
    async with anyio.create_task_group() as group:
        print(await group.start(serve_async, Replay(), "127.0.0.1", 0), flush=True)

anyio.run(main)
"""


@needs("VLA_EVAL_PYTHON")
def test_vla_eval_scores_the_oracles_actions_as_a_success(solved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    python = Path(os.environ["VLA_EVAL_PYTHON"])
    np.save("actions.npy", solved[2])
    benchmark = {
        "benchmark": "robomem.bridges.vla_eval:Benchmark",
        "episodes_per_task": 1,
        "params": {"tasks": [25], "seed": 3, "image_size": 32},
    }
    words = [python, "-c", REPLAYING_SERVER]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = f"ws://127.0.0.1:{int(server.stdout.readline())}"
            config = {"server": {"url": address}, "output_dir": "out", "benchmarks": [benchmark]}
            Path("run.yaml").write_text(yaml.safe_dump(config | {"render": "cpu"}))
            subprocess.run([python.with_name("vla-eval"), "run", "-c", "run.yaml"], check=True)
        finally:
            server.kill()
    (report,) = Path("out").rglob("*aggregate.json")
    (episode,) = json.loads(report.read_text())["tasks"][0]["episodes"]
    assert episode["metrics"] == {"success": True, "stage_share": 1}
    assert episode["steps"] == solved[1].steps
