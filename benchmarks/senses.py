"""The figures of the suite `senses`, on evaluation seeds.

    python benchmarks/senses.py planners    trained from demonstrations, with and without a sense
    python benchmarks/senses.py sag         the audit's attacks on `heft` with boxes of real mass
    python benchmarks/senses.py cost        what each sensor adds to a step

`planners` resumes in runs/senses, and keeps its scored episodes for `make figures`, as the study
`senses-trained`.
"""

import time
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import tyro
from results import keep
from studies import print_table

import robomem
from robomem.evaluation.audit.attacks import attack_task
from robomem.skills.executor import SkillsExecutor
from robomem.tasks.env import TaskEnv

OUT = Path("runs/senses")
SENSE_OF = {"chime": "audio", "rattle": "audio", "heft": "force"}
DEMONSTRATIONS = {"chime": 600, "rattle": 54, "heft": 66}
# The tasks that each planner learns, its encoder's steps, and its reader's steps and batch.
PLANNERS = {"chime": (("chime",), 500, 3600, 48), "rows": (("rattle", "heft"), 1200, 2500, 128)}


def planners(names: tuple[str, ...] = tuple(PLANNERS)) -> None:
    """Train from demonstrations alone, and score with the task's sense and without it."""
    for name in names:
        options = {"planner": _trained(name), "episodes": 50, "videos": 0, "workers": 1}
        for task in PLANNERS[name][0]:
            for title, without in {task: None, f"{task}-without": SENSE_OF[task]}.items():
                run = robomem.evaluate(tasks=task, without=without, out=OUT / title, **options)
                keep(f"senses-trained/{title}", run.path)


class _RealMass(TaskEnv):
    """Contents add to an item's mass in the physics, so that the arm sags under them."""

    def reset(self, **arguments: Any) -> Any:
        super().reset(**arguments)
        model = self.sim.model
        for item in self.sim.items.values():
            assert item.contents
            mass = item.grocery.mass + item.contents.kilograms
            model.body_inertia[item.body] *= mass / model.body_mass[item.body]
            model.body_mass[item.body] = mass
        mujoco.mj_setConst(model, mujoco.MjData(model))
        return super().reset(**arguments)


def sag(episodes: int = 12) -> None:
    """The attacks would find a heavy box in the arm's state, if it showed there."""
    with _RealMass("heft", cameras=False) as env:
        scores = attack_task(env, range(episodes)).scores
    rows = [[name, f"{one.wins} of {one.episodes}", one.works] for name, one in scores.items()]
    print_table(["Attack", "Episodes won", "Works"], rows)


def cost(tasks: tuple[str, ...] = ("12", "rattle"), rounds: int = 2) -> None:
    """Microseconds a step over one of the oracle's episodes, and the share that a sensor adds.

    Environments take turns every 50 steps, so that a busy machine slows them alike.
    """
    rows = []
    for task in tasks:
        actions = _oracles_actions(task)
        for cameras, sensors in ((True, ["audio"]), (False, ["audio", "force", "touch"])):
            envs = [TaskEnv(task, cameras=cameras, sensors=one) for one in ([], *zip(sensors))]
            plain, *others = np.min([_timed(envs, actions) for _ in range(rounds)], 0).sum(axis=1)
            added = [f"{seconds / plain - 1:+.1%}" for seconds in others]
            drawn = "Two at 256 px" if cameras else "None"
            rows.append([task, drawn, f"{1e6 * plain / len(actions):.0f}", *added, "", ""][:6])
            for env in envs:
                env.close()
    print_table(["Task", "Cameras", "Microseconds", "Sound", "Force", "Touch"], rows)


def _trained(name: str) -> Path:
    tasks, encoder_steps, reader_steps, batch = PLANNERS[name]
    data, out = OUT / "data", OUT / f"planner-{name}"
    if (out / "planner.json").exists():
        return out
    options: dict[str, Any] = {"grasps": "known", "workers": 1}
    stores = [
        robomem.generate(tasks=task, episodes=DEMONSTRATIONS[task], out=data / task, **options)
        for task in tasks
    ]
    changes = {
        "cameras": ["scene"],
        "encoder": {"steps": encoder_steps},
        "planner": {"steps": reader_steps, "batch_size": batch},
        "held_out": 0,
        "validation_episodes": 0,
    }
    return robomem.train_planner(stores, memory="sums", changes=changes, workers=1, out=out)


def _oracles_actions(task: str) -> list[np.ndarray]:
    with TaskEnv(task, cameras=False, sensors=()) as env:
        env.reset(seed=0)
        (skills := SkillsExecutor()).reset(env.sim, 0)
        actions = []
        while env.is_running:
            actions.append(skills.act(str(env.next_subtask())))
            env.advance(actions[-1])
        return actions


def _timed(envs: list[TaskEnv], actions: list[np.ndarray]) -> np.ndarray:
    """CPU-seconds, of shape (environments, turns)."""
    turns = [actions[start : start + 50] for start in range(0, len(actions), 50)]
    seconds = np.zeros((len(envs), len(turns)))
    for env in envs:
        env.reset(seed=0)
    for turn, place in np.ndindex(len(turns), len(envs)):
        start = time.process_time()
        for action in turns[turn]:
            envs[place].step(action)
        seconds[place, turn] = time.process_time() - start
    return seconds


if __name__ == "__main__":
    commands = planners, sag, cost
    tyro.extras.subcommand_cli_from_dict({command.__name__: command for command in commands})
