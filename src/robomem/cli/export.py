"""`robomem export`"""

import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import tyro

from robomem.cli.dataset_options import (
    ALL_EPISODES,
    NO_PHYSICAL_OPTIONS,
    PhysicalOptions,
    SourceOptions,
    given,
    split_names,
    warn_of_idle_rules,
)
from robomem.core.errors import InputError
from robomem.core.rotation import Rotation
from robomem.data.camera_layout import CameraLayout
from robomem.data.dataset import DamagedDataError, Dataset
from robomem.data.formats import LEROBOT, format_of
from robomem.data.hdf5.writer import Hdf5Writer
from robomem.data.keyframes import KeyframeRule, SubtaskRule, stored_keyframes
from robomem.data.lerobot.writer import LeRobotWriter
from robomem.data.rlds_writer import RldsWriter
from robomem.data.sft_writer import SftContext, SftWriter
from robomem.data.store import Store
from robomem.data.video import Codec
from robomem.data.writer import Writer
from robomem.generation.export import add_episodes, export
from robomem.jobs.cores import DEFAULT_WORKERS

Format: TypeAlias = Literal["hdf5", "lerobot", "lerobot-v2.1", "rlds", "sft"]

_DEFAULT_CONTEXT = SftContext()
_LEROBOT_FORMATS = ("lerobot", "lerobot-v2.1")


def main(
    source: tyro.conf.Positional[Path],
    *,
    format: Format,
    out: Path,
    cameras: str | None = None,
    image_size: int | None = None,
    split: str | None = None,
    detail: Literal["fast", "full"] | None = None,
    keyframes: Literal["stored", "physical", "subtask"] | None = None,
    rules: Path | None = None,
    rotation: Rotation | None = None,
    codec: Codec | None = None,
    prompts: Literal["instruction", "subtask"] | None = None,
    layout: Path | None = None,
    workers: int = DEFAULT_WORKERS,
    reading: Annotated[SourceOptions, tyro.conf.OmitArgPrefixes] = ALL_EPISODES,
    physical: Annotated[PhysicalOptions, tyro.conf.OmitArgPrefixes] = NO_PHYSICAL_OPTIONS,
    sft: Annotated[SftContext, tyro.conf.OmitArgPrefixes] = _DEFAULT_CONTEXT,
) -> None:
    """Convert a dataset. Repeat the command to resume it.

    Args:
        source: A robomem store, a LeRobot dataset, or a folder of RoboMemArena HDF5 files.
        format: RoboMemArena's segments, LeRobot v3 or v2.1, RLDS, or MemER's train.json.
        out: A new or empty folder.
        cameras: Colour cameras, such as scene,wrist. By default, all.
        image_size: The side of square images. By default 256 from a store, or else as recorded.
        split: Draw and word a store under this split or look file. By default, under its own.
        detail: full draws a store with real meshes, shadows and smooth edges. By default, its own.
        keyframes: The source's own, or a rule's. By default subtask for sft, or else stored.
        rules: A MemER rule file, for subtask keyframes. By default, the one for robomem's labels.
        rotation: Write the hand's rotation vector as RoboMemArena's evaluator does (canonical), or
            as robomem does (continuous). By default, as the source has it.
        codec: The video codec, for LeRobot. By default, av1.
        prompts: What each row's task is, for LeRobot. By default, the instruction.
        layout: A MemER camera layout file, for sft, in place of --cameras.
        workers: Processes that draw and encode.
    """
    is_lerobot = format in _LEROBOT_FORMATS
    if format != "sft" and (layout or sft != _DEFAULT_CONTEXT):
        raise InputError("--layout, --stride, --window, --capacity and --horizon are for sft.")
    if not is_lerobot and (codec or prompts):
        raise InputError("--codec and --prompts are for lerobot and lerobot-v2.1.")
    if format == "sft" and rotation:
        raise InputError("--rotation is for states, which sft does not hold.")
    if format == "rlds" and (keyframes or rules or physical != NO_PHYSICAL_OPTIONS):
        raise InputError(
            "RLDS holds no keyframes, so leave out --keyframes and the rules' options."
        )
    if layout and cameras:
        raise InputError("Give --layout or --cameras, not both.")

    # A LeRobot source is renamed as it is read. Any other gets LeRobot's names when it is written.
    renames_output = is_lerobot and format_of(source) != LEROBOT
    unrenamed = {"rename": None} if renames_output else {}
    dataset, indices = reading.open(
        source, image_size=image_size, split=split, detail=detail, **unrenamed
    )
    rule_name, rule = _keyframe_rule(keyframes, format, rules, physical)
    if isinstance(rule, SubtaskRule):
        warn_of_idle_rules(rules, dataset, indices)
    names = split_names("--cameras", cameras)
    settings: dict[str, Any] = {"format": format, "image_size": image_size, "keyframes": rule_name}
    settings |= given({"rename": reading.renames(), "rotation": rotation, "prompts": prompts})
    if isinstance(dataset, Store) and not dataset.conditions.is_default:
        dataset.warn_if_held_out()
        settings["conditions"] = dataset.conditions.model_dump(mode="json")
    writer: Writer
    if is_lerobot:
        settings["codec"] = codec = codec or "av1"
        writer = LeRobotWriter(
            dataset,
            out,
            names,
            rule,
            codec,
            version="v3.0" if format == "lerobot" else "v2.1",
            rename=reading.renames() if renames_output else None,
            rotation=rotation,
            subtask_prompts=prompts == "subtask",
        )
    elif format == "hdf5":
        writer = Hdf5Writer(dataset, out, names, rule, rotation)
    elif format == "rlds":
        writer = RldsWriter(dataset, out, names, rotation)
    else:
        stack = CameraLayout.read(layout) if layout else _own_layout(dataset, indices, names)
        writer = SftWriter(dataset, out, stack, rule, sft)
        settings |= {"layout": stack.model_dump(), **asdict(sft)}

    has_own_words = reading.instruction is not None or reading.instructions is not None
    settings |= add_episodes(writer, indices, reading.skip_bad, has_own_words)
    for caveat in writer.caveats:
        print(f"warning: {caveat}", file=sys.stderr)
    export(writer, {**settings, "cameras": writer.cameras}, workers)
    ending = "" if format == "rlds" else f", with {rule_name} keyframes"
    print(f"{out} holds {len(writer.indices)} episodes in the {format} format{ending}.")


def _keyframe_rule(
    name: str | None, format: str, rules: Path | None, physical: PhysicalOptions
) -> tuple[str, KeyframeRule]:
    """A rule's options choose that rule, so that none is ever silently unused."""
    asked = {name} if name else set()
    if rules:
        asked.add("subtask")
    if physical != NO_PHYSICAL_OPTIONS:
        asked.add("physical")
    if len(asked) > 1:
        raise InputError(f"The options ask for both {' and '.join(sorted(asked))} keyframes.")
    name = asked.pop() if asked else "subtask" if format == "sft" else "stored"
    choices: dict[str, KeyframeRule] = {
        "stored": stored_keyframes,
        "physical": physical.rule(),
        "subtask": SubtaskRule.read(rules),
    }
    return name, choices[name]


def _own_layout(dataset: Dataset, indices: list[int], cameras: list[str]) -> CameraLayout:
    """Stack the cameras at the size of the first."""
    keys = tuple(cameras or dataset.cameras)
    if not keys:
        raise InputError(f"The sft format needs images, and {dataset.root} has no camera.")
    for index in indices:
        with suppress(DamagedDataError):  # which is reported later, with all the others
            height, width, _ = next(dataset.frames(index, keys[0], [0])).shape
            return CameraLayout(camera_keys=keys, view_width=width, view_height=height)
    return CameraLayout(camera_keys=keys)
