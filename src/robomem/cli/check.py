"""`robomem check`."""

from robomem.agent.check import CheckOptions, check


def main(options: CheckOptions) -> None:
    """Try your policy, planner or memory on two short episodes, and say what it gets wrong."""
    check(options)
    print(f"{options.part} passes.")
