"""`robomem eval`."""

from pathlib import Path

from robomem.api.evaluation import evaluate
from robomem.cli.common import conclude, memory_option
from robomem.cli.evaluation_options import DEFAULT_OPTIONS, Shared
from robomem.cli.scores import print_scores


def main(
    *,
    out: Path,
    policy: str | None = None,
    planner: str | None = None,
    memory: str | None = None,
    videos: int = 6,
    evaluation: Shared = DEFAULT_OPTIONS,
) -> int:
    """Score a policy, or a planner with its memory. The same command resumes an interrupted run.

    Args:
        out: The folder for results.
        policy: What gives actions: FILE.py:FACTORY, MODULE:FACTORY, ws://HOST:PORT, idle or random.
            A built-in planner will do here too.
        planner: What says subtasks: FILE.py:FACTORY or MODULE:FACTORY; oracle, blind or
            perfect-reader; a shipped planner, such as predimem, memer, curator, uniform,
            no-history or memer-vlm; a checkpoint folder, a planner's YAML file or hf:MODEL.
        memory: The planner's memory: FILE.py:FACTORY, MODULE:FACTORY or a strategy (none, short,
            long, uniform, keyframes, curator, retrieval); or settings in JSON, such as
            {"capacity": 4}.
        videos: How many episodes to film, failures first.
    """
    run = evaluate(
        policy,
        planner=planner,
        memory=memory_option(memory),
        out=out,
        videos=videos,
        **evaluation.arguments(),
    )
    print_scores([run])
    return conclude(run.report, run.problems)
