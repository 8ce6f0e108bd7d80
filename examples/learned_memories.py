"""Two memories that are trained with a planner's reader: one of tokens, and one of text.

robomem train planner DATASET --memory examples/learned_memories.py:Latents --out runs/latents
robomem eval --planner runs/latents --memory examples/learned_memories.py:Latents \
    --tasks 12 --episodes 10 --out runs/latents-eval
"""

import torch

import robomem


class Latents(torch.nn.Module):
    """A recurrent state, which is recalled as four tokens."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.cell = torch.nn.GRUCell(features, 128)

    def reset(self) -> None:
        self.state = torch.zeros(128)

    def add(self, frame: robomem.Frame) -> None:
        self.state = self.cell(frame.features, self.state)

    def recall(self, prompt: str) -> torch.Tensor:
        return self.state.view(4, 32)


class Notes:
    """A line for each subtask that the planner has finished."""

    def reset(self) -> None:
        self.lines: list[str] = []
        self.doing = ""

    def add(self, frame: robomem.Frame) -> None:
        if self.doing and frame.subtask != self.doing:
            self.lines.append(f"Done: {self.doing}.")
        self.doing = frame.subtask

    def recall(self, prompt: str) -> str:
        return "\n".join([*self.lines, f"Now: {self.doing}."])
