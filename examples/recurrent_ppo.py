"""Recurrent PPO learns to count pours in task 7, with subtasks as its actions.

    pip install sb3-contrib
    python examples/recurrent_ppo.py --minutes 8

At each step it names one of three subtasks, `skills` carries that out, and the hand comes back to
rest. Nothing that it sees tells one pour from the next, so only its LSTM can count them. The only
reward is 1 on success. `skills` reads the true state, so the score is a privileged one.
"""

import time
from typing import Any

import gymnasium
import numpy as np
import torch
import tyro
from sb3_contrib import RecurrentPPO
from scipy.stats import binomtest
from stable_baselines3.common.env_util import make_vec_env

from robomem.bridges.wrappers import SubtaskActions

SUBTASKS = ("pick tomato sauce", "pour tomato sauce over frypan", "place tomato sauce in drainer")
COUNTS = ("once", "twice", "three times", "four times")
HOLDING_METRES = 0.035  # of a finger joint
# The best that no memory can do. The last action tells that the first pour is done, which the
# audit's chance does not allow for. After each pour it can only stop by luck, at best 1 time in n.
CHANCE = np.mean([(1 - 1 / n) ** (n - 1) / n for n in range(1, len(COUNTS) + 1)])


class Pouring(gymnasium.Wrapper):
    """It shows the count that is asked for, whether the hand is full, and the last action."""

    def __init__(self) -> None:
        env = gymnasium.make("robomem/Arena-07-v1", cameras=False)
        super().__init__(SubtaskActions(env, seconds=None))
        self.action_space = gymnasium.spaces.Discrete(len(SUBTASKS))
        self.observation_space = gymnasium.spaces.Box(0, 1, (len(COUNTS) + 1 + len(SUBTASKS),))

    def reset(self, **options: Any) -> tuple[np.ndarray, dict[str, Any]]:
        observation, info = self.env.reset(**options)
        return features(observation, None), info

    def step(self, action: int) -> tuple[Any, ...]:
        observation, *rest = self.env.step(self.env.subtasks.index(SUBTASKS[action]))
        return features(observation, action), *rest


def features(observation: dict[str, Any], action: int | None) -> np.ndarray:
    asked = [count in observation["prompt"].split(".")[0] for count in COUNTS]
    is_holding = observation["observation/state"][6] < HOLDING_METRES
    return np.float32([*asked, is_holding, *(action == one for one in range(len(SUBTASKS)))])


def solves(model: RecurrentPPO, env: gymnasium.Env, seed: int) -> bool:
    (observation, info), state = env.reset(seed=seed), None
    while "outcome" not in info:
        action, state = model.predict(observation, state, deterministic=True)
        observation, _, _, _, info = env.step(int(action))
    return info["is_success"]


def main(minutes: float = 8, episodes: int = 50, seed: int = 100) -> None:
    """Train on one core, and score the result.

    Args:
        minutes: Of CPU time to train for.
        episodes: To score it on, from the first evaluation seed.
        seed: Of the network and of the training episodes. Those below 100 are for scoring.
    """
    if minutes <= 0 or episodes < 1 or seed < 100:
        raise SystemExit("--minutes and --episodes must be above 0, and --seed at least 100.")
    torch.set_num_threads(1)
    model = RecurrentPPO(
        "MlpLstmPolicy",
        make_vec_env(Pouring, 4),
        learning_rate=5e-3,
        n_steps=32,
        n_epochs=6,
        ent_coef=0.05,
        gamma=0.95,
        policy_kwargs={"lstm_hidden_size": 32, "net_arch": [32]},
        seed=seed,
    )
    end = time.process_time() + 60 * minutes
    while time.process_time() < end:
        model.learn(128, reset_num_timesteps=False)
        solved = np.mean(model.ep_success_buffer)
        print(f"{model.num_timesteps} steps: {solved:.0%} of recent episodes solved", flush=True)
    with Pouring() as env:
        solved = sum(solves(model, env, one) for one in range(episodes))
    low, high = binomtest(solved, episodes).proportion_ci(method="wilson")
    print(f"Solved {solved} of {episodes} ({low:.0%} to {high:.0%}). Chance is {CHANCE:.1%}.")


if __name__ == "__main__":
    tyro.cli(main)
