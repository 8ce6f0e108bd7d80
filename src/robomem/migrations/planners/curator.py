"""The curator's network, which says of each frame whether a later decision will need it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from robomem.migrations.planners.calls import Call, perceptron, strongest_of
from robomem.migrations.planners.description import PlannerDescription
from robomem.migrations.planners.tracker import Tracker


class CuratorNetwork(nn.Module):
    """A frame is judged beside the earlier and the later ones, so that it is worth nothing if one
    of those shows the same, or has put it out of date."""

    def __init__(self, description: PlannerDescription) -> None:
        super().__init__()
        width = description.architecture.width
        self.tracker = Tracker(description, looks_ahead=True)
        self.worth = perceptron(2 * width, width, 1)

    def forward(self, calls: Sequence[Call]) -> Tensor:
        """(calls, frames), as logits."""
        reading = self.tracker(calls, self.tracker.slots_for(calls))
        strongest = strongest_of(reading.hidden, reading.is_present)
        return self.worth(torch.cat([reading.hidden[:, :, 0], strongest], -1))[..., 0].float()
