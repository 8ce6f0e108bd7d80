"""`robomem.export`"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from robomem.api.dataset_options import SourceOptions, warn_of_idle_rules
from robomem.core.errors import InputError
from robomem.core.options import Count, Flag, UserPath, flag_of, keywords
from robomem.core.rotation import Rotation
from robomem.data.camera_layout import CameraLayout
from robomem.data.dataset import DamagedDataError, Dataset
from robomem.data.formats import LEROBOT, format_of
from robomem.data.hdf5.writer import Hdf5Writer
from robomem.data.keyframes import KeyframeRule, PhysicalRule, SubtaskRule, stored_keyframes
from robomem.data.lerobot.writer import LeRobotWriter
from robomem.data.name_lists import Names
from robomem.data.rlds_writer import RldsWriter
from robomem.data.sft_writer import SftContext, SftWriter
from robomem.data.standard.use import standard_use
from robomem.data.store import Store
from robomem.data.video import Codec
from robomem.data.writer import Writer
from robomem.generation.export import run_export
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.report.dataset_card import write_dataset_card

_LEROBOT = ("lerobot", "lerobot-v2.1")
# The formats that each option is for, if not all.
_FORMATS_OF = {
    **dict.fromkeys(["layout", *SftContext.model_fields], ("sft",)),
    **dict.fromkeys(["keyframes", "rules", *PhysicalRule.model_fields], ("hdf5", *_LEROBOT, "sft")),
    "rotation": ("hdf5", *_LEROBOT, "rlds"),
    "codec": _LEROBOT,
    "prompts": _LEROBOT,
    "language": ("lerobot",),
}


class _OutputOptions(SourceOptions):
    format: Literal["hdf5", "lerobot", "lerobot-v2.1", "rlds", "sft"]
    """RoboMemArena's segments, LeRobot v3 or v2.1, RLDS, or MemER's train.json."""
    out: UserPath
    """A new or empty folder, or one that the same export began."""
    cameras: Names | None = None
    """Colour cameras, such as `scene,wrist`. By default, all."""
    image_size: Count | None = None
    """The side of square images. By default 256 from a store, or else as recorded."""
    split: Annotated[Any, Flag("NAME")] = None
    """Draw and word a store under this split or look file. By default, under its own."""
    detail: Literal["fast", "full"] | None = None
    """`full` draws a store with meshes, shadows and smooth edges. By default, its own."""
    keyframes: Literal["stored", "physical", "subtask"] | None = None
    """The source's own, or a rule's. By default `subtask` for `sft`, or else `stored`."""
    rules: UserPath | None = None
    """A MemER rule file, for `subtask` keyframes. By default, the one for robomem's labels."""
    rotation: Rotation | None = None
    """Write the hand's rotation vector as RoboMemArena's evaluator does (`canonical`, the default
    for `hdf5` and `rlds`), or as robomem does (`continuous`). For LeRobot, as it is read."""
    codec: Codec | None = None
    """The video codec, for LeRobot. By default, `h264`."""
    prompts: Literal["instruction", "subtask"] | None = None
    """What each row's task is, for LeRobot. By default, the instruction."""
    language: bool = False
    """Write the subtasks to LeRobot's column `language_persistent` too. LeRobot before 0.6 cannot
    open a dataset that has it."""
    layout: UserPath | None = None
    """A MemER camera layout file, for `sft`, in place of `cameras`."""
    workers: Count = DEFAULT_WORKERS
    """Processes that draw and encode."""


class ExportOptions(SftContext, PhysicalRule, _OutputOptions):
    @model_validator(mode="after")
    def _refuse_idle_options(self) -> Self:
        for name, formats in _FORMATS_OF.items():
            if self._has(name) and self.format not in formats:
                raise InputError(
                    f"{flag_of(name)} is for {', '.join(formats)}, and not for {self.format}."
                )
        if self.layout and self.cameras:
            raise InputError("Give --layout or --cameras, not both.")
        return self

    def keyframe_rule(self) -> tuple[str, KeyframeRule]:
        """A rule's options choose that rule, so that none is ever silently unused."""
        asked: set[str] = {self.keyframes} if self.keyframes else set()
        if self.rules:
            asked.add("subtask")
        if any(map(self._has, PhysicalRule.model_fields)):
            asked.add("physical")
        if len(asked) > 1:
            raise InputError(f"The options ask for both {' and '.join(sorted(asked))} keyframes.")
        name = asked.pop() if asked else "subtask" if self.format == "sft" else "stored"
        choices: dict[str, KeyframeRule] = {
            "stored": stored_keyframes,
            "physical": PhysicalRule(**self.of(PhysicalRule)),
            "subtask": SubtaskRule.read(self.rules),
        }
        return name, choices[name]

    def _has(self, name: str) -> bool:
        value = getattr(self, name)
        return name in self.model_fields_set and value is not None and value is not False


@dataclass(frozen=True)
class Export:
    """A finished export. It stands for its folder wherever a path is wanted.

    Attributes:
        path: Its folder.
        episodes: How many it holds.
        keyframes: Which it marks: "stored", "physical" or "subtask".
    """

    path: Path
    episodes: int
    keyframes: str

    def __fspath__(self) -> str:
        return str(self.path)


@keywords("source")
def export(options: ExportOptions) -> Export:
    """Convert a dataset to another format. Whatever the format cannot hold is named in a warning.

    Every episode is checked before any is written. Repeat a call to resume it: it then writes the
    episodes that are missing, and those whose files in the source have changed.

    Example:
        >>> made = robomem.export("datasets/few", format="lerobot", image_size=96, out="exported")
        >>> dataset = robomem.data.open_dataset(made)

    Raises:
        InputError: An option is wrong, episodes cannot be read, or `out` holds something else.
            Nothing is written.
    """
    # A LeRobot source is renamed as it is read. Any other gets LeRobot's names when it is written.
    renames_output = options.format in _LEROBOT and format_of(options.source) != LEROBOT
    dataset, indices = options.open(
        image_size=options.image_size,
        split=options.split,
        detail=options.detail,
        rename=None if renames_output else options.rename,
    )
    rule_name, rule = options.keyframe_rule()
    if isinstance(rule, SubtaskRule):
        warn_of_idle_rules(options.rules, dataset, indices)
    settings = options.model_dump(include={"format", "image_size"}) | {"keyframes": rule_name}
    given = ("rename", "rotation", "prompts", "language")
    settings |= {name: value for name in given if (value := getattr(options, name))}
    if isinstance(dataset, Store):
        dataset.warn_if_held_out()
        if not dataset.conditions.is_plain:
            settings["conditions"] = dataset.conditions.model_dump(mode="json")
    cameras, out = options.cameras or [], options.out
    writer: Writer
    if options.format in _LEROBOT:
        settings["codec"] = codec = options.codec or "h264"
        writer = LeRobotWriter(
            dataset,
            out,
            cameras,
            rule,
            codec,
            version="v3.0" if options.format == "lerobot" else "v2.1",
            rename=options.rename if renames_output else None,
            rotation=options.rotation,
            subtask_prompts=options.prompts == "subtask",
            language=options.language,
        )
    elif options.format == "hdf5":
        writer = Hdf5Writer(dataset, out, cameras, rule, options.rotation)
    elif options.format == "rlds":
        writer = RldsWriter(dataset, out, cameras, options.rotation)
    else:
        path, context = options.layout, options.of(SftContext)
        layout = CameraLayout.read(path) if path else _own_layout(dataset, indices, cameras)
        writer = SftWriter(dataset, out, layout, rule, SftContext(**context))
        settings |= {"layout": layout.model_dump(), **context}
    run_export(writer, indices, settings, options.workers, options.skip_bad)
    if isinstance(dataset, Store) and (use := standard_use(dataset, writer.indices)):
        about = {"format": options.format, "episodes": len(writer.indices), "label": str(use)}
        write_dataset_card(dataset, out, about)
    return Export(out, len(writer.indices), rule_name)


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
