"""The memory `gru`: a recurrent state."""

import torch
from torch import Tensor, nn

from robomem.core.protocols import Frame

_SLOWEST_FRAMES = 1000


class GruMemory(nn.Module):
    """A GRU takes in every frame, and its state is recalled as one token."""

    cameras = ()

    def __init__(self, features: int, width: int = 96) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Linear(features, width), nn.ReLU())
        self.gru = nn.GRU(width, width, batch_first=True)
        # The units begin with time scales of every order (Tallec and Ollivier's chrono start).
        with torch.no_grad():
            keep_gates = self.gru.get_parameter("bias_hh_l0")[width : 2 * width]
            keep_gates.copy_(torch.linspace(0, 1, width) * torch.tensor(_SLOWEST_FRAMES).log())

    def reset(self) -> None:
        self.state = torch.zeros(1, self.gru.hidden_size)

    def add(self, frame: Frame) -> None:
        _, self.state = self.gru(self.project(frame.features)[None], self.state)

    def recall(self, prompt: str) -> Tensor:
        return self.state

    def unroll(self, features: Tensor) -> Tensor:
        """What `recall` gives after each frame of (episodes, frames, features), all at once."""
        return self.gru(self.project(features))[0][:, :, None]
