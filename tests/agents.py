"""Agents for tests, made as `robomem eval` makes them."""

import torch

from robomem.agent.settings.agent_settings import simulated_agent
from robomem.agent.simulation import SimulationDriver
from robomem.core.files import write_json
from robomem.models.description import Architecture, StackDescription
from robomem.models.encoders.frame_encoder import FrameEncoder
from robomem.models.grammar import Grammar
from robomem.models.memories.gru import GruMemory
from robomem.models.planner import save_weights
from robomem.models.readers.network import ReaderNetwork


def simulated(policy=None, **options):
    return SimulationDriver(simulated_agent(policy, **options))


def save_gru_planner(folder, seed=0):
    """The checkpoint of a planner with the built-in memory `gru`, and random weights."""
    torch.manual_seed(seed)
    description = StackDescription(
        recipe="test",
        memory={"strategy": "gru", "capacity": 2},
        architecture=Architecture(image_size=16, width=8),
        cameras=("scene",),
        image_size=96,
        state_size=8,
        grammar=Grammar.of(["wait", "pick butter"]),
    )
    memory = GruMemory(features=description.feature_size)
    memory.reset()
    recalls = {"recalls": "tokens", "token_width": memory.recall("").shape[1]}
    description = description.model_copy(update=recalls)
    parts = {"encoder": FrameEncoder(description, None), "reader": ReaderNetwork(description, None)}
    save_weights(folder / "model.safetensors", memory=memory, **parts)
    write_json(folder / "planner.json", description.model_dump(mode="json"))
    return folder
