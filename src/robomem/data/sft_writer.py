"""Writing MemER's fine-tuning format: train.json, and a stacked JPEG for every step.

planner.yaml runs a model that was tuned on them with the same prompt, views and memory.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from pydantic import NonNegativeInt

from robomem.core.errors import InputError
from robomem.core.files import atomic_path, write_json, write_text
from robomem.core.options import Count, Options
from robomem.data.camera_layout import CameraLayout
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.keyframes import KeyframeRule
from robomem.data.writer import Writer, jpegs
from robomem.memory.prompt import STANDARD_PROMPT, user_prompt
from robomem.memory.window import labelled_context

_JPEG_QUALITY = 90
_PLANNER_HEADING = """\
# Runs a model that was tuned on train.json: give this file as --policy.
# Set `model` to its folder or hub name, and add `endpoint` if it is behind a server.
"""


class SftContext(Options):
    """What each record of train.json shows, and which step's subtask it asks for."""

    stride: Count | None = None
    """For `sft`, steps between the frames of the recent window. By default, half a second."""
    window: Count = 8
    """Frames in the recent window."""
    capacity: NonNegativeInt | None = 8
    """The most keyframes in memory. None is no limit."""
    horizon: NonNegativeInt = 2
    """The subtask to answer is the one this many strides ahead."""


class SftWriter(Writer):
    def __init__(
        self,
        dataset: Dataset,
        out: Path,
        layout: CameraLayout,
        keyframes: KeyframeRule,
        context: SftContext,
    ) -> None:
        super().__init__(dataset, out, layout.camera_keys, keyframes)
        self.layout = layout
        self.context = context

    def _check(self, episode: Episode) -> None:
        if not any(episode.subtasks):
            raise InputError(f"The sft format needs subtask labels; {episode.name} has none.")

    def write(self, number: int) -> list[Path]:
        streams = [self.dataset.frames(self.indices[number], name) for name in self.cameras]
        stacks = (np.asarray(self.layout.stack(views)) for views in zip(*streams, strict=True))
        for step, jpeg in enumerate(jpegs(stacks, _JPEG_QUALITY)):
            path = self.out / _image_path(number, step)
            with atomic_path(path) as scratch:
                scratch.write_bytes(jpeg)
        return [path]

    def finish(self) -> None:
        write_json(self.out / "camera_layout.json", self.layout.model_dump())
        settings = yaml.safe_dump(self._planner_settings(), sort_keys=False, allow_unicode=True)
        write_text(self.out / "planner.yaml", _PLANNER_HEADING + settings)
        # In ASCII, since Qwen's trainer opens it in the locale's encoding. Loading undoes escapes.
        path = self.out / "train.json"
        with atomic_path(path) as scratch, scratch.open("w", encoding="ascii") as file:
            separator = "\n"
            file.write("[")
            for number in range(len(self.indices)):
                for record in self._records(number):
                    file.write(separator + json.dumps(record))
                    separator = ",\n"
            file.write("\n]\n")

    @property
    def _stride(self) -> int:
        return self.context.stride or max(1, round(self.dataset.true_fps / 2))

    def _planner_settings(self) -> dict[str, Any]:
        memory = {
            "strategy": "keyframes" if self.context.window > 1 else "none",
            "window": self.context.window,
            "capacity": self.context.capacity,
            "frame_hz": self.dataset.true_fps / self._stride,
        }
        size = {"width": self.layout.view_width, "height": self.layout.view_height}
        return {
            "format": 1,
            "model": "path/to/the/tuned/model",
            "memory": memory,
            "views": {"cameras": self.cameras, "stacked": True, **size},
            "prompt": STANDARD_PROMPT.model_dump(),
        }

    def _records(self, number: int) -> Iterator[dict[str, Any]]:
        episode, context, stride = self.episode(number), self.context, self._stride
        source, seconds = self.dataset.root.resolve().name, episode.seconds(self.dataset.fps)
        for step in range(len(episode)):
            subtask = episode.subtasks[min(step + context.horizon * stride, len(episode) - 1)]
            if not subtask:
                continue
            seen = labelled_context(
                step, episode.keyframes, context.window, stride, context.capacity
            )
            request = user_prompt(episode.prompt_at(step), len(seen.memory), len(seen.window))
            reply = STANDARD_PROMPT.reply(subtask, seen.positions)
            yield {
                "id": f"episode_{number:06d}_t{step:06d}",
                "image": [_image_path(number, frame) for frame in seen.memory + seen.window],
                "conversations": [
                    {"from": "human", "value": request},
                    {"from": "gpt", "value": reply},
                ],
                "metadata": {
                    "repo_id": source,
                    "episode_index": number,
                    "timestep": step,
                    **({} if episode.times is None else {"seconds": float(seconds[step])}),
                    "camera_keys": self.layout.camera_keys,
                    "memory_indices": seen.memory,
                    "context_indices": seen.window,
                    "system_prompt": STANDARD_PROMPT.system,
                    "instruction": episode.prompt_at(step),
                    "answer": json.loads(reply),
                },
            }


def _image_path(number: int, step: int) -> str:
    return f"media/episode_{number:06d}/frame_{step:06d}.jpg"
