"""`robomem check`."""

import tyro

from robomem.agent.check import check


def main(part: tyro.conf.Positional[str]) -> None:
    """Try your policy, planner or memory on two short episodes, and say what it gets wrong.

    Args:
        part: FILE.py:FACTORY or MODULE:FACTORY.
    """
    check(part)
    print(f"{part} passes.")
