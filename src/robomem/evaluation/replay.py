"""Re-simulate a run's saved actions, and check that they earn what the run says."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

import mujoco

from robomem.core.errors import InputError
from robomem.core.json_files import parse_json
from robomem.evaluation.episode import CurrentEnv, play_actions
from robomem.evaluation.results import SUMMARY_FILE, EpisodeResult, Run
from robomem.evaluation.summary import score
from robomem.jobs.pool import run_jobs
from robomem.jobs.progress import track
from robomem.jobs.worker import JobFailure
from robomem.tasks.catalog import select_tasks
from robomem.tasks.env import TaskEnv
from robomem.tasks.scene import simulation_of
from robomem.tasks.scripts.loading import script_class

_CHECKED = ("outcome", "success", "stages_done", "stages_total", "metrics", "steps", "state_digest")


def replay(run: Run, workers: int) -> list[str]:
    """Return a line for each episode that does not repeat. Errors have no score to check."""
    scored = [result for result in run.results if not result.is_error]
    for task in dict.fromkeys(result.task for result in scored):
        script_class(run.settings.tasks[task])  # an untrusted one is refused once, and at once
    problems = {}
    with closing(run_jobs(partial(_replayer, run), scored, workers)) as finished:
        for saved, again in track(finished, "replay", len(scored)):
            problem = again.reason if isinstance(again, JobFailure) else _differences(saved, again)
            if problem:
                problems[saved.key] = f"Task {saved.task}, seed {saved.seed}: {problem}"
    return [problems[result.key] for result in scored if result.key in problems]


def env_to_replay(envs: CurrentEnv, run: Run, saved: EpisodeResult) -> TaskEnv:
    """The environment of a saved episode, under the version of the physics that played it."""
    env = envs.of(run.settings.tasks[saved.task])
    if env.sim.physics_version != saved.physics:
        detail, has_hands = env.conditions.detail, bool(env.sim.hands)
        env.sim.close()
        env.sim = simulation_of(env.task, detail, has_hands, saved.physics)
    return env


def summary_mismatches(run: Run) -> list[str]:
    """Check the headline scores against the episodes. An unfinished run's may lag behind."""
    file = run.path / SUMMARY_FILE
    if not file.exists():
        return []
    actual = score(run.results)
    try:
        saved = parse_json(file.read_bytes())
        return [
            f"{file} gives {name} {saved[name]}, but the episodes give {getattr(actual, name)}."
            for name in ("tsr", "csr", "episodes", "errors")
            if saved["complete"] and abs(saved[name] - getattr(actual, name)) > 1e-9
        ]
    except (ValueError, LookupError, TypeError) as error:
        return [f"{file} is damaged ({error!r}). `robomem report` writes it again."]


def version_mismatches(run: Run) -> list[str]:
    """Name what has changed since the run was made, and so may change its scores."""
    lines = []
    if run.settings.mujoco != mujoco.__version__:
        lines.append(f"The run used MuJoCo {run.settings.mujoco}; this is {mujoco.__version__}.")
    for saved in run.settings.tasks.values():
        try:
            installed = {task.id: task.version for task in select_tasks(saved.suite)}
        except InputError:  # a user's own task, of which the run holds the only known version
            continue
        if (version := installed.get(saved.id, saved.version)) < saved.version:
            lines.append(
                f"The run used version {saved.version} of task {saved.id}; this is {version}."
            )
    return lines


@contextmanager
def _replayer(run: Run) -> Iterator[Callable[[EpisodeResult], EpisodeResult]]:
    def play_again(saved: EpisodeResult) -> EpisodeResult:
        env = env_to_replay(envs, run, saved)
        return play_actions(env, saved.seed, run.load_actions(saved))

    with closing(CurrentEnv(run.settings.max_steps, run.settings.conditions)) as envs:
        yield play_again


def _differences(saved: EpisodeResult, again: EpisodeResult) -> str:
    return "; ".join(
        f"{name} was {getattr(saved, name)}, replays as {getattr(again, name)}"
        for name in _CHECKED
        if getattr(saved, name) != getattr(again, name)
    )
