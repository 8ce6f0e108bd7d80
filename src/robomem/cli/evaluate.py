"""`robomem eval`."""

from robomem.api.evaluation import EvaluationOptions, evaluate
from robomem.cli.common import conclude
from robomem.cli.scores import print_scores


def main(options: EvaluationOptions) -> int:
    """Score a policy, or a planner with its memory. The same command resumes an interrupted run."""
    run = evaluate(options)
    print_scores([run])
    return conclude(run.report, run.problems)
