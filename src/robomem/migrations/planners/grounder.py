"""How executors of format 2 find what a subtask names: with a planner's frozen frame encoder."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from robomem.migrations.planners.description import FLAGS, PROPERTIES, Grounding
from robomem.migrations.planners.encoder import FrameEncoder, Views
from robomem.migrations.planners.lexicon import find_mentions, split_words


class Grounder(nn.Module):
    def __init__(self, grounding: Grounding, cameras: Sequence[str]) -> None:
        super().__init__()
        self._names, self._cameras = grounding.names, cameras
        self.encoder = FrameEncoder(grounding.architecture, grounding.cameras, len(self._names))
        self.size = 2 * (len(PROPERTIES) + 3 * len(cameras))

    @torch.no_grad()
    def forward(self, images: Tensor, subtasks: Sequence[str]) -> Tensor:
        """From uint8 (batch, cameras, height, width, 3) to (batch, size).

        For a subtask's first name and its last: the thing's properties, and for each camera where
        it is in the image and whether it is there at all. A subtask with no known name gets zeros.
        """
        numbers = {text: self._named(text) for text in set(subtasks)}
        names = torch.tensor([numbers[text] for text in subtasks], device=images.device)
        rows = torch.arange(len(images), device=images.device)
        pairs = zip(self._cameras, images.unbind(1), strict=True)
        views = {camera: Views(rows, view.contiguous()) for camera, view in pairs}
        percept = self.encoder.eval()(views, names.clamp(min=0))
        flags, amounts = percept.things.tensor_split([len(FLAGS)], -1)
        found = [flags.sigmoid(), amounts]
        for camera in self._cameras:
            cells = percept.attention[camera][..., :-1].exp()
            found += [cells @ (4 * self.encoder.cells - 2), cells.sum(-1, keepdim=True)]
        return (torch.cat(found, -1) * (names >= 0)[..., None]).flatten(1)

    def _named(self, subtask: str) -> tuple[int, int]:
        mentions = find_mentions(split_words(subtask), self._names)
        numbers = [self._names.index(mention.name) for mention in mentions] or [-1]
        return numbers[0], numbers[-1]
