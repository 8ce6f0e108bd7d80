"""One policy in a game of Memory Gym, under memories of three sizes.

    python benchmarks/mortar_mayhem.py gym-python    # an environment that has memory-gym

The episodes are kept for `make figures`, as the study `mortar-mayhem`.
"""

from pathlib import Path

import tyro
from results import ROOT, keep

import robomem

_GAME = {"env": "gym:memory_gym:MortarMayhem-Grid-v0", "env_kwargs": {"axes": "whc"}}
_POLICY = f"{ROOT}/examples/memory_gym_policy.py:Policy"
_MEMORIES = {"none": "none"} | {
    f"frames-{count}": {"strategy": "uniform", "capacity": count, "frame_hz": 6}
    for count in (16, 48)
}


def main(python: Path, /, out: Path = Path("runs/mortar-mayhem")) -> None:
    for name, memory in _MEMORIES.items():
        options = {"env_python": python, "memory": memory, "out": out / name}
        run = robomem.evaluate(policy=_POLICY, episodes=50, videos=0, **_GAME, **options)
        keep(f"mortar-mayhem/{name}", run.path)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
