"""A VLM planner's loss: its reply alone, and PrediMem's prediction of each image's successor."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from robomem.models.vlm.backbone import Backbone
from robomem.training.planner.objective import prediction_error
from robomem.training.vlm.examples import VlmExample
from robomem.training.vlm.recipes import VlmRecipe


class VlmObjective(nn.Module):
    """Each figure is a mean of the examples' own, so a batch may be split in any way."""

    def __init__(self, backbone: Backbone, recipe: VlmRecipe) -> None:
        super().__init__()
        self.model, self._backbone, self._recipe = backbone.model, backbone, recipe
        if recipe.predictive_weight:
            width = self.model.lm_head.in_features
            layers = nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
            self.predictor = nn.Sequential(*layers)

    def forward(self, batch: Sequence[VlmExample]) -> dict[str, Tensor]:
        rows = [torch.tensor(one.prompt.ids + one.reply[:-1]) for one in batch]
        # Padding comes last, where no real token attends to it.
        ids = pad_sequence(rows, batch_first=True, padding_value=batch[0].reply[-1])
        positions = [self._backbone.positions(one.prompt, ids.shape[1]) for one in batch]
        images = [image for one in batch for image in one.prompt.images]
        with torch.autocast(self.model.device.type, torch.bfloat16, enabled=self._recipe.bf16):
            hidden = self._backbone.hidden_states(ids, images, torch.cat(positions, -2))
            each = [self._figures(*pair) for pair in zip(batch, hidden, strict=True)]
        return {name: torch.stack([one[name] for one in each]).mean() for name in each[0]}

    def _figures(self, example: VlmExample, hidden: Tensor) -> dict[str, Tensor]:
        prompt, reply = example.prompt, torch.tensor(example.reply, device=hidden.device)
        logits = self.model.lm_head(hidden[len(prompt.ids) - 1 :][: len(reply)]).float()
        text = functional.cross_entropy(logits, reply)
        figures = {"loss": text, "text": text, "exact": (logits.argmax(-1) == reply).all().float()}
        if self._recipe.predictive_weight:
            figures["prediction"] = self._prediction(example, hidden)
            figures["loss"] = text + self._recipe.predictive_weight * figures["prediction"]
        return figures

    def _prediction(self, example: VlmExample, hidden: Tensor) -> Tensor:
        """Attention is causal, so an image's tokens have not seen the image that they predict."""
        at = [
            at for at, token in enumerate(example.prompt.ids) if token == self._backbone.image_token
        ]
        predicted = self.predictor(hidden[at]).float().chunk(len(example.next_images))
        errors = [
            prediction_error(tokens, actual.features[0].to(tokens))
            for tokens, actual in zip(predicted, example.next_images, strict=True)
            if actual is not None
        ]
        return torch.stack(errors).mean() if errors else 0 * predicted[0].sum()
