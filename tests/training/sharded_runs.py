"""A tiny language model trained by `fit`, in this process or, as a script, sharded over several."""

import sys
from contextlib import suppress
from pathlib import Path

import torch
from safetensors.torch import save_model
from torch import nn

from robomem.jobs.folder import OutputFolder
from robomem.training.fit import find_accelerator, fit
from robomem.training.recipes import Schedule
from robomem.training.sharding import gather, shard

# Batches of 3 give two processes unequal shares, and 7 or 5 rows give them unequal shards.
SCHEDULE = Schedule(steps=6, batch_size=3, learning_rate=0.02, save_every=2)


class Objective(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.embedding, self.head = nn.Embedding(7, 5), nn.Linear(5, 7, bias=False)
        self.head.weight = self.embedding.weight
        self.layers = nn.Sequential(nn.Linear(5, 1), nn.Linear(1, 5), nn.Linear(5, 5))
        self.layers[2].requires_grad_(False)

    def forward(self, batch):
        ids = torch.tensor(batch)
        with torch.autocast("cpu", torch.bfloat16, enabled=self.head.weight.itemsize == 2):
            logits = self.head(self.layers(self.embedding(ids)))
        return {"loss": nn.functional.cross_entropy(logits.float(), (ids + 1) % 7)}


def train(folder, stop_at=None, bf16=False):
    """Writes model.safetensors, unless it is stopped once `stop_at` steps are saved."""
    accelerator, objective, drawn = find_accelerator(), Objective(), []

    def batches(random, count):
        if sum(drawn) == stop_at:
            raise KeyboardInterrupt
        drawn.append(count)
        return random.integers(7, size=(count, SCHEDULE.batch_size)).tolist()

    folder.mkdir(exist_ok=True)
    if accelerator.num_processes > 1:
        shard(objective, objective.layers, bf16)
    with suppress(KeyboardInterrupt):
        fit("planner", objective, batches, SCHEDULE, OutputFolder(folder, "losses.jsonl"), 0, 1)
        gather(objective, torch.float32)
        if accelerator.is_main_process:
            save_model(objective, folder / "model.safetensors")
    accelerator.wait_for_everyone()


if __name__ == "__main__":
    root = Path(sys.argv[1])
    train(root / "unbroken")
    train(root / "bf16", bf16=True)
    train(root / "resumed", stop_at=2)
    train(root / "resumed")
    train(root / "begun-alone")
    train(root / "begun-sharded", stop_at=4)
