"""`robomem export`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import tyro

from robomem.cli.common import DEFAULT_WORKERS
from robomem.cli.dataset_options import split_names, warn_of_idle_rules
from robomem.core.errors import InputError
from robomem.data.camera_layout import CameraLayout
from robomem.data.dataset import Dataset
from robomem.data.formats import open_dataset
from robomem.data.hdf5.writer import Hdf5Writer
from robomem.data.keyframes import (
    DEFAULT_PHYSICAL_RULE,
    KeyframeRule,
    PhysicalRule,
    SubtaskRule,
    stored_keyframes,
)
from robomem.data.lerobot.writer import LeRobotWriter
from robomem.data.sft_writer import SftContext, SftWriter
from robomem.data.video import Codec
from robomem.data.writer import Writer
from robomem.generation.export import export

_DEFAULT_CONTEXT = SftContext()


def main(
    source: tyro.conf.Positional[Path],
    *,
    format: Literal["hdf5", "lerobot", "sft"],
    out: Path,
    tasks: str = "",
    episodes: int | None = None,
    cameras: str = "",
    image_size: int | None = None,
    keyframes: Literal["stored", "physical", "subtask"] | None = None,
    rules: Path | None = None,
    codec: Codec = "av1",
    layout: Path | None = None,
    workers: int = DEFAULT_WORKERS,
    physical: Annotated[PhysicalRule, tyro.conf.OmitArgPrefixes] = DEFAULT_PHYSICAL_RULE,
    sft: Annotated[SftContext, tyro.conf.OmitArgPrefixes] = _DEFAULT_CONTEXT,
) -> None:
    """Convert a dataset. Repeat the command to resume it.

    Args:
        source: A robomem store, a LeRobot v3 dataset, or a folder of RoboMemArena HDF5 files.
        format: RoboMemArena's segments, LeRobot v3, or MemER's train.json.
        out: A new or empty folder.
        tasks: Task ids, such as 4,7. By default, all.
        episodes: The most episodes to take of each task. By default, all.
        cameras: Camera names, such as scene,wrist. By default, all.
        image_size: The side of square images. By default 256 from a store, or else as recorded.
        keyframes: The source's own, or a rule's. By default subtask for sft, or else stored.
        rules: A MemER rule file, for subtask keyframes. By default, the one for robomem's labels.
        codec: The video codec, for lerobot.
        layout: A MemER camera layout file, for sft, in place of --cameras.
        workers: Processes that draw and encode.
    """
    if format != "sft" and (layout or sft != _DEFAULT_CONTEXT):
        raise InputError("--layout, --stride, --window, --capacity and --horizon are for sft.")
    if layout and cameras:
        raise InputError("Give --layout or --cameras, not both.")
    dataset = open_dataset(source, image_size)
    indices = dataset.select(split_names(tasks), episodes)
    rule_name, rule = _keyframe_rule(keyframes, format, rules, physical)
    if isinstance(rule, SubtaskRule):
        warn_of_idle_rules(rules, dataset, indices)
    names = split_names(cameras)
    settings: dict[str, Any] = {"format": format, "image_size": image_size, "keyframes": rule_name}
    writer: Writer
    if format == "hdf5":
        writer = Hdf5Writer(dataset, out, names, rule)
    elif format == "lerobot":
        writer = LeRobotWriter(dataset, out, names, rule, codec)
        settings["codec"] = codec
    else:
        stack = CameraLayout.read(layout) if layout else _own_layout(dataset, indices[0], names)
        writer = SftWriter(dataset, out, stack, rule, sft)
        settings |= {"layout": stack.model_dump(), **asdict(sft)}
    export(writer, indices, {**settings, "cameras": writer.cameras}, workers)
    print(
        f"{out} holds {len(indices)} episodes in the {format} format, with {rule_name} keyframes."
    )


def _keyframe_rule(
    name: str | None, format: str, rules: Path | None, physical: PhysicalRule
) -> tuple[str, KeyframeRule]:
    """A rule's options choose that rule, so that none is ever silently unused."""
    asked = {name} if name else set()
    if rules:
        asked.add("subtask")
    if physical != DEFAULT_PHYSICAL_RULE:
        asked.add("physical")
    if len(asked) > 1:
        raise InputError(f"The options ask for both {' and '.join(sorted(asked))} keyframes.")
    name = asked.pop() if asked else "subtask" if format == "sft" else "stored"
    choices: dict[str, KeyframeRule] = {
        "stored": stored_keyframes,
        "physical": physical,
        "subtask": SubtaskRule.read(rules),
    }
    return name, choices[name]


def _own_layout(dataset: Dataset, index: int, cameras: list[str]) -> CameraLayout:
    """Stack the cameras at the size of the first."""
    keys = tuple(cameras or dataset.cameras)
    if not keys:
        raise InputError(f"The sft format needs images, and {dataset.root} has no camera.")
    height, width, _ = next(dataset.frames(index, keys[0], [0])).shape
    return CameraLayout(camera_keys=keys, view_width=width, view_height=height)
