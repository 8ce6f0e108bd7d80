"""Two end-to-end baselines: the instruction and pixels in, actions out, and no planner.

    robomem generate --tasks 2,7,12,25 --episodes 100 --out datasets/four
    python examples/end_to_end.py datasets/four runs/reactive.safetensors
    python examples/end_to_end.py datasets/four runs/memory.safetensors --capacity 6
    robomem eval --policy examples/end_to_end.py:load --tasks 2,7,12,25 --batch 8 \
        --policy-kwargs '{"weights": "runs/memory.safetensors"}' --out runs/memory

The reactive one sees the present alone. The other also reads frames spread over the episode so far.
Both clone the demonstrations' chunks of actions with an L1 loss.
"""

import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
import tyro
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.utils.data import DataLoader, RandomSampler, default_collate

import robomem
from robomem.data import Samples, open_dataset

SCENE, WRIST, STATE = "observation/image", "observation/wrist_image", "observation/state"
IMAGE_SIZE, CHUNK, WORDS, WIDTH = 64, 10, 1024, 128


class EvenlySpaced:
    """A `robomem.Memory`. The same class chooses frames in training and in evaluation."""

    cameras = ()  # it chooses by time alone, so `Samples` need draw nothing for it

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.reset()

    def reset(self) -> None:
        self.frames: list[robomem.Frame] = []

    def add(self, frame: robomem.Frame) -> None:
        self.frames.append(frame)

    def recall(self, prompt: str) -> list[robomem.Frame]:
        past = self.frames[:-1]
        places = np.linspace(0, len(past) - 1, min(self.capacity, len(past)))
        return [past[round(place)] for place in places]


class Encoder(nn.Module):
    """From uint8 images (N, size, size, 3) to (N, WIDTH). It keeps where things are."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv2d(3, 16, 4, stride=4), nn.ReLU()),
            *(nn.Conv2d(16, 32, 3, stride=2, padding=1), nn.ReLU()),
            *(nn.Conv2d(32, 32, 3, stride=2, padding=1), nn.ReLU(), nn.Flatten()),
            *(nn.Linear(32 * (IMAGE_SIZE // 16) ** 2, WIDTH), nn.LayerNorm(WIDTH)),
        )

    def forward(self, images: Tensor) -> Tensor:
        return self.layers(images.permute(0, 3, 1, 2) / 64 - 2)


class Baseline(nn.Module):
    """The network, and a policy: robomem reads `image_size` and calls `act_batch`."""

    image_size = IMAGE_SIZE

    def __init__(self, capacity: int) -> None:
        super().__init__()
        self.register_buffer("capacity", torch.tensor(capacity))
        self.scene, self.wrist, self.words = Encoder(), Encoder(), nn.Linear(WORDS, WIDTH)
        self.state = nn.Sequential(nn.BatchNorm1d(8, momentum=0.01), nn.Linear(8, WIDTH))
        self.history = nn.GRU(WIDTH, WIDTH, batch_first=True) if capacity else None
        self.head = nn.Sequential(
            *(nn.Linear((4 + bool(capacity)) * WIDTH, 256), nn.ReLU()),
            *(nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, CHUNK * 7)),
        )

    def forward(self, batch: dict[str, Any]) -> Tensor:
        """From a batch of `Samples` to chunks (B, CHUNK, 7)."""
        words = torch.zeros(len(batch["prompt"]), WORDS)
        for row, prompt in enumerate(batch["prompt"]):
            words[row, [zlib.crc32(w.encode()) % WORDS for w in re.findall(r"\w+", prompt)]] = 1
        parts = [self.scene(batch[SCENE]), self.wrist(batch[WRIST])]
        parts += [self.state(batch[STATE]), self.words(words)]
        if self.history:
            frames = self.scene(batch["history/scene"].flatten(0, 1))
            parts.append(self.history(frames.view(len(words), -1, WIDTH))[1][0])
        return self.head(torch.cat(parts, 1)).view(-1, CHUNK, 7)

    @torch.inference_mode()
    def act_batch(self, observations: list[dict], states: list[dict]) -> Tensor:
        return self(default_collate(list(map(self.sample, observations, states))))

    def sample(self, observation: dict[str, Any], state: dict[str, Any]) -> dict[str, Any]:
        """What `Samples` would give here. A call comes after each chunk, which is its stride."""
        if not self.history:
            return observation
        memory = state.setdefault("memory", EvenlySpaced(int(self.capacity)))
        number = len(memory.frames)
        memory.add(robomem.Frame(number, number * CHUNK / 20, {"scene": observation[SCENE]}))
        recalled = [frame.images["scene"] for frame in memory.recall(observation["prompt"])]
        padding = [np.zeros_like(observation[SCENE])] * (memory.capacity - len(recalled))
        return observation | {"history/scene": np.stack(padding + recalled)}


def load(weights: str | Path) -> Baseline:
    tensors = load_file(weights)
    policy = Baseline(int(tensors["capacity"]))
    policy.load_state_dict(tensors)
    return policy.eval()


def train(data: Path, weights: Path, /, capacity: int = 0, steps: int = 20_000) -> None:
    """Train a baseline.

    Args:
        data: Demonstrations of one arm, in any format.
        weights: The file to write.
        capacity: Earlier frames that it reads. With 0 it is the reactive baseline.
        steps: Batches of 32.
    """
    torch.manual_seed(0)
    memory = {"memory": EvenlySpaced(capacity), "stride": CHUNK} if capacity else {}
    dataset = open_dataset(data, image_size=IMAGE_SIZE)
    samples = Samples(dataset, chunk=CHUNK, every=5, **memory)
    loader = DataLoader(samples, 32, sampler=RandomSampler(samples, num_samples=32 * steps))
    policy = Baseline(capacity)
    optimizer = torch.optim.AdamW(policy.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, total_steps=steps)
    losses = []
    for step, batch in enumerate(loader, 1):
        loss = (policy(batch) - batch["actions"])[~batch["actions_is_pad"]].abs().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if step % 500 == 0 or step == steps:
            print(f"Step {step} of {steps}: L1 loss {np.mean(losses[-500:]):.3f}", flush=True)
    save_file(policy.state_dict(), weights)


if __name__ == "__main__":
    tyro.cli(train)
