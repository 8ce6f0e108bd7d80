"""`robomem curve`."""

from robomem.api.curve import CurveOptions, curve
from robomem.cli.common import conclude
from robomem.cli.scores import print_curve


def main(options: CurveOptions) -> int:
    """Plot success against a dial, or against a memory's capacity. Each point is a run.

    The same command resumes. With other values, policies or memories, it adds them to the plot.
    """
    result = curve(options)
    print_curve(result)
    return conclude(result.report, result.problems)
