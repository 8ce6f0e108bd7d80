"""All that a planner is trained from, and the description that follows from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from robomem.agent.settings.memories import MemoryChoice
from robomem.core.errors import InputError, unknown_choice
from robomem.core.fingerprint import Identity
from robomem.core.user_code import GivenCode, UserCode
from robomem.data.dataset import Dataset
from robomem.data.store import Store
from robomem.models.description import RobotInputs, StackDescription
from robomem.models.planner import read_stack_description
from robomem.training.stack.readings import reading_shapes
from robomem.training.stack.recipe import StackRecipe
from robomem.training.stack.sequences import Corpus


@dataclass(frozen=True)
class Training:
    """All that a planner is trained from.

    Attributes:
        cache: The folder in which runs share their encoders.
        base: A checkpoint whose weights it starts from, wherever they fit.
        encoder: A user's, in place of the built-in one.
        reader: The same.
        sensors: The other sensors to learn from, or None for those that `reading_shapes` chooses.
        sensor_encoders: By sensor, a user's encoder in place of the built-in one.
    """

    corpus: Corpus
    recipe: StackRecipe
    memory: MemoryChoice
    cache: Path
    workers: int = 1
    base: Path | None = None
    encoder: UserCode | None = None
    reader: UserCode | None = None
    sensors: Sequence[str] | None = None
    sensor_encoders: Mapping[str, UserCode] = field(default_factory=dict)

    @property
    def datasets(self) -> list[Dataset]:
        return list(dict.fromkeys(sequence.source.dataset for sequence in self.corpus.sequences))

    @property
    def has_own_encoder(self) -> bool:
        """A user's may depend on anything, so it serves only the run that checks its sources."""
        return bool(self.encoder or self.sensor_encoders)

    @property
    def identity(self) -> Identity:
        """What is known of the user's parts before they are made."""
        identity = Identity()
        identity.add_arguments("the memory's arguments", dict(self.memory.arguments))
        parts = {"encoder": self.encoder, "memory": self.memory.code, "reader": self.reader}
        parts |= {f"{name} encoder": code for name, code in self.sensor_encoders.items()}
        for role, code in parts.items():
            if isinstance(code, GivenCode):
                identity.add_object(f"the {role}", code.value, code.fingerprints)
            elif code:
                identity.digests[f"the {role} {code.name}"] = code.digest
                identity.names.append(code.name)
        return identity


def describe(training: Training) -> StackDescription:
    """What is known of the planner before its parts are made."""
    recipe, architecture = training.recipe, training.recipe.architecture
    firsts = {one.source.dataset: one for one in reversed(training.corpus.sequences)}
    robots: dict[int, RobotInputs] = {}
    size = architecture.image_size
    for dataset in training.datasets:
        first = firsts[dataset]
        if (state_size := first.states.shape[1]) not in robots:
            if not (cameras := tuple(map(dataset.camera, recipe.cameras or dataset.cameras))):
                raise InputError(f"A planner learns from images, and {dataset.root} has no camera.")
            robots[state_size] = RobotInputs(cameras=cameras, state_size=state_size)
            if not isinstance(dataset, Store):  # which draws at any size
                recorded = dataset.views(first.source.episode, cameras, [0])
                size = max(max(views.shape[1:3]) for views in recorded.values())
        if lacking := set(robots[state_size].cameras) - set(dataset.cameras):
            raise InputError(
                f"{dataset.root} lacks the camera {min(lacking)} of the other datasets. Name those "
                "that all have as `cameras` in --changes."
            )
    sensors = reading_shapes(training.corpus.sequences, training.sensors, recipe.memory.frame_hz)
    for name in training.sensor_encoders.keys() - sensors.keys():
        raise InputError(f"--{name}-encoder has no effect, because the planner reads no {name}.")
    own, *others = (robots[state_size] for state_size in sorted(robots))
    description = StackDescription(
        recipe=recipe.name,
        memory=recipe.memory,
        encoder=training.encoder.name if training.encoder else None,
        reader=training.reader.name if training.reader else None,
        architecture=architecture,
        cameras=own.cameras,
        image_size=size,
        state_size=own.state_size,
        other_robots=tuple(others),
        sensors=sensors,
        sensor_encoders={name: code.name for name, code in training.sensor_encoders.items()},
        grammar=training.corpus.grammar,
    )
    if training.base and recipe.encoder.steps == 0:
        return _with_encoder_of(read_stack_description(training.base), description)
    if not training.base and (
        unknown := architecture.camera_sizes.keys() - description.camera_sizes
    ):
        raise unknown_choice("camera", min(unknown), description.camera_sizes)
    return description


def _with_encoder_of(base: StackDescription, description: StackDescription) -> StackDescription:
    """An encoder that is kept serves the robots and sensors that it learnt from, and no others."""
    if (base.sensors, base.encoder is None) != (description.sensors, description.encoder is None):
        raise InputError(
            f"The encoder of --base reads the sensors {[*base.sensors]}, and cannot be kept with "
            "other --sensors or another --encoder. Leave out the encoder's `steps: 0`."
        )
    for robot in description.robots:
        if robot not in base.robots:
            raise InputError(
                f"The encoder of --base never met a robot with the cameras {robot.cameras} and a "
                f"state of {robot.state_size} numbers. Leave out the encoder's `steps: 0`."
            )
    others = tuple(robot for robot in base.robots if robot.state_size != description.state_size)
    return description.model_copy(update={"other_robots": others})
