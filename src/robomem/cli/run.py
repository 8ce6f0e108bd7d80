"""`robomem run`."""

from robomem.api.running import RobotRunOptions, RunStopped, run
from robomem.cli.common import conclude
from robomem.cli.scores import print_scores
from robomem.robots.trial_dataset import DATASET_FOLDER

_INTERRUPTED = 130


def main(options: RobotRunOptions) -> int:
    """Run a policy on a robot in real time, and mark its trials. The same command resumes."""
    try:
        trials, code = run(options), 0
    except RunStopped as stop:
        trials, code = stop.run, _INTERRUPTED
    print_scores([trials])
    if (dataset := trials.path / DATASET_FOLDER).exists():
        print(f"Dataset: {dataset.resolve()}")
    return max(conclude(trials.report, trials.problems), code)
