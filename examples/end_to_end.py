"""Two end-to-end baselines: the instruction and pixels in, actions out, and no planner.

    robomem generate --tasks 2,7,12,25 --episodes 100 --corrections pushes --out datasets/four
    python examples/end_to_end.py datasets/four runs/memory.safetensors
    python examples/end_to_end.py datasets/four runs/reactive.safetensors --no-memory
    robomem eval --policy examples/end_to_end.py:load --tasks 2,7,12,25 --batch 8 \
        --policy-kwargs '{"weights": "runs/memory.safetensors"}' --out runs/memory

One has a GRU, which learns from whole episodes. The other is the same network, whose GRU forgets
at every step. Both clone chunks of actions with an L1 loss. As pi0.5 does, they also learn to name
the present subtask, and the part that acts reads that guess. Nobody tells them it in a test.
"""

import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
import tyro
from pytorch_optimizer import SOAP
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

from robomem.data import Samples, open_dataset

SCENE, WRIST, STATE = "observation/image", "observation/wrist_image", "observation/state"
IMAGE_SIZE, CHUNK, WORDS, WIDTH, KEYPOINTS = 64, 5, 1024, 192, 24


class Encoder(nn.Module):
    """From uint8 images (N, size, size, 3) to (N, WIDTH), by way of a spatial softmax."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv2d(3, 24, 4, stride=4), nn.ReLU()),
            *(nn.Conv2d(24, 48, 3, stride=2, padding=1), nn.BatchNorm2d(48), nn.ReLU()),
            *(nn.Conv2d(48, 48, 3, padding=1), nn.BatchNorm2d(48), nn.ReLU()),
        )
        self.heat, side = nn.Conv2d(48, KEYPOINTS, 1), torch.linspace(-2, 2, IMAGE_SIZE // 8)
        self.register_buffer("grid", torch.cartesian_prod(side, side))
        self.exit = nn.Sequential(nn.Linear(2 * KEYPOINTS + 48, WIDTH), nn.LayerNorm(WIDTH))

    def forward(self, images: Tensor) -> Tensor:
        maps = self.layers(images.permute(0, 3, 1, 2).float().mul_(1 / 64).sub_(2))
        keypoints = self.heat(maps).flatten(2).softmax(2) @ self.grid
        return self.exit(torch.cat([keypoints.flatten(1), maps.mean((2, 3))], 1))


def bag_of_words(prompt: str) -> Tensor:
    words = torch.zeros(WORDS)
    words[[zlib.crc32(word.encode()) % WORDS for word in re.findall(r"\w+", prompt)]] = 1
    return words


class Baseline(nn.Module):
    """The network, and a policy: robomem reads `image_size` and calls `act_batch`."""

    image_size = IMAGE_SIZE

    def __init__(self, memory: bool, subtasks: int) -> None:
        super().__init__()
        self.register_buffer("has_memory", torch.tensor(memory))
        self.scene, self.wrist, self.words = Encoder(), Encoder(), nn.Linear(WORDS, WIDTH)
        self.state = nn.Sequential(nn.BatchNorm1d(8), nn.Linear(8, WIDTH), nn.GELU())
        self.present = nn.Sequential(nn.Linear(3 * WIDTH, WIDTH), nn.GELU())
        self.history = nn.GRU(WIDTH, WIDTH, batch_first=True)
        self.subtask, self.intent = nn.Linear(WIDTH, subtasks), nn.Linear(subtasks, WIDTH)
        self.head = nn.Sequential(
            *(nn.Linear(4 * WIDTH, 256), nn.GELU(), nn.Linear(256, 256), nn.GELU()),
            *(nn.Linear(256, 256), nn.GELU(), nn.Linear(256, CHUNK * 7)),
        )

    def forward(
        self, steps: dict[str, Tensor], lengths: list[int], hidden: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """From the steps of some episodes, in a row, to chunks, subtasks' logits and the memory."""
        parts = [self.scene(steps[SCENE]), self.wrist(steps[WRIST]), self.state(steps[STATE])]
        present = self.present(torch.cat(parts, 1)) + self.words(steps["words"])
        if self.has_memory:
            padded, hidden = self.history(pad_sequence(present.split(lengths), True), hidden)
            known = torch.cat([one[:length] for one, length in zip(padded, lengths, strict=True)])
        else:
            known = self.history(present[:, None])[0][:, 0]
        logits = self.subtask(known)
        chunks = self.head(torch.cat([*parts, self.intent(logits.softmax(1))], 1))
        return chunks.view(-1, CHUNK, 7), logits, hidden

    @torch.inference_mode()
    def act_batch(self, observations: list[dict], states: list[dict]) -> Tensor:
        """`states` has a dict for each episode, which robomem empties when a new one begins."""
        steps = {
            key: torch.from_numpy(np.stack([one[key] for one in observations]))
            for key in (SCENE, WRIST, STATE)
        }
        steps["words"] = torch.stack([bag_of_words(one["prompt"]) for one in observations])
        hidden = torch.stack([state.get("memory", torch.zeros(WIDTH)) for state in states])
        chunks, _, hidden = self(steps, [1] * len(states), hidden[None])
        for state, memory in zip(states, hidden[0], strict=True):
            state["memory"] = memory
        return chunks


def load(weights: str | Path) -> Baseline:
    tensors = load_file(weights)
    policy = Baseline(bool(tensors["has_memory"]), len(tensors["subtask.bias"]))
    policy.load_state_dict(tensors)
    return policy.eval()


def read_episodes(data: Path, device: str, workers: int) -> tuple[list[dict[str, Tensor]], int]:
    """Every episode, with a step for each chunk, and how many subtasks there are."""
    samples = Samples(open_dataset(data, IMAGE_SIZE), sequences=True, chunk=CHUNK, every=CHUNK)
    episodes, numbers = [], dict[str, int]()
    for one in DataLoader(samples, batch_size=None, num_workers=workers - 1):
        episode = {key: one[key] for key in (SCENE, WRIST, STATE, "actions")}
        episode["words"] = torch.stack([bag_of_words(prompt) for prompt in one["prompt"]])
        labels = [numbers.setdefault(text, len(numbers)) for text in one["subtask"]]
        episode["subtask"] = torch.tensor(labels)
        episodes.append({key: rows.to(device, copy=True) for key, rows in episode.items()})
    return episodes, len(numbers)


def train(
    data: Path,
    weights: Path,
    /,
    memory: bool = True,
    subtask_weight: float = 0.1,
    steps: int = 1500,
    batch_size: int = 3,
    workers: int = 1,
) -> None:
    """Train a baseline, on a GPU if there is one. An episode takes 6 MB of its memory.

    Args:
        data: Demonstrations of one arm, in any format.
        weights: The file to write.
        memory: Without it, this is the reactive baseline.
        subtask_weight: Of the loss on naming the subtask. With 0 it learns from actions alone.
        steps: Batches.
        batch_size: Whole episodes.
        workers: Processes that draw the images.
    """
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    episodes, subtasks = read_episodes(data, device, workers)
    policy, losses = Baseline(memory, subtasks).to(device), list[Any]()
    optimizer = SOAP(policy.parameters(), max_precondition_dim=256, precondition_frequency=20)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 3e-3, total_steps=steps, pct_start=0.1, cycle_momentum=False
    )
    for step in range(1, steps + 1):
        some = [episodes[at] for at in torch.randint(len(episodes), (batch_size,))]
        batch = {key: torch.cat([one[key] for one in some]) for key in some[0]}
        chunks, logits, _ = policy(batch, [len(one[STATE]) for one in some])
        cloning = (chunks - batch["actions"]).abs().mean()
        naming = nn.functional.cross_entropy(logits, batch["subtask"])
        optimizer.zero_grad()
        (cloning + subtask_weight * naming).backward()
        nn.utils.clip_grad_norm_(policy.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append((naming.item(), cloning.item()))
        if step % 100 == 0 or step == steps:
            figures = "subtask loss {:.3f}, L1 loss {:.3f}".format(*np.mean(losses[-100:], 0))
            print(f"Step {step} of {steps}: {figures}", flush=True)
    save_file({name: one.cpu().contiguous() for name, one in policy.state_dict().items()}, weights)


if __name__ == "__main__":
    tyro.cli(train)
