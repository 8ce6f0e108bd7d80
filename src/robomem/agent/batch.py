"""Several simulated agents around one copy of a policy."""

from dataclasses import dataclass, replace
from typing import Any

from robomem.agent.parts.batched_policy import BatchMember
from robomem.agent.process_state import GlobalGenerators, seed_global_generators
from robomem.agent.settings.agent_settings import AgentSettings
from robomem.agent.settings.policies import PolicyChoice
from robomem.agent.simulation import SimulationDriver
from robomem.agent.surroundings import Surroundings
from robomem.core.errors import InputError
from robomem.core.protocols import Policy


class Batch:
    """Each driver has a planner and a memory of its own, and a `BatchMember` as its policy."""

    def __init__(self, settings: AgentSettings, size: int) -> None:
        assert settings.policy
        settings.import_user_code()
        seed_global_generators(0)
        built, name = settings.policy.build(Surroundings()), settings.policy.name
        self._policy: Any = built.policy if isinstance(built, BatchMember) else built
        _require_batching(self._policy, name)
        shared = _Shared(name=name, policy=self._policy, generators=GlobalGenerators.save())
        self.drivers = [SimulationDriver(replace(settings, policy=shared)) for _ in range(size)]
        _require_own_parts(self.drivers)

    def close(self) -> None:
        for driver in self.drivers:
            driver.close()
        if hasattr(self._policy, "close"):
            self._policy.close()


@dataclass(frozen=True, kw_only=True)
class _Shared(PolicyChoice):
    policy: Any
    generators: GlobalGenerators  # as building the policy left them

    def build(self, surroundings: Surroundings) -> Policy:
        self.generators.restore()  # so that a planner draws the weights that it would alone
        return BatchMember(self.policy, waits=True)


def _require_batching(policy: Any, name: str) -> None:
    if not callable(getattr(policy, "act_batch", None)):
        raise InputError(
            f"--batch needs a policy or executor with act_batch(observations, states), and {name} "
            "has none. Use --workers to run several copies of it."
        )
    for method in ("use_true_state", "infer_actions"):
        if hasattr(policy, method):
            raise InputError(f"{name} has {method}, which serves one episode. Leave out --batch.")


def _require_own_parts(drivers: list[SimulationDriver]) -> None:
    for role in ("planner", "memory"):
        parts = [driver.agent.parts[role] for driver in drivers if role in driver.agent.parts]
        if len(set(map(id, parts))) < len(parts):
            raise InputError(
                f"With --batch each episode needs a {role} of its own, and all got the same "
                f"{type(parts[0]).__name__}. Give its class, or a function that makes a new one."
            )
