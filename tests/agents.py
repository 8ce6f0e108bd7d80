"""Agents for tests, made as `robomem eval` makes them."""

from robomem.agent.settings.agent_settings import simulated_agent
from robomem.agent.simulation import SimulationDriver


def simulated(policy=None, **options):
    return SimulationDriver(simulated_agent(policy, **options))
