"""What the model is told when it is asked for a plan. It never sees a plan that the task has."""

from contextlib import closing

import numpy as np

from robomem.core.chat import Message
from robomem.core.conventions import Image
from robomem.tasks.definition import Task
from robomem.tasks.scene import simulation_of
from robomem.tasks.variants import Variant

_PICTURE_SIZE = 512
_RULES = """\
You plan for a robot with one hand. Write one step on each line, and nothing else. The steps are:
pick ITEM
place ITEM in PLACE
pour ITEM over TARGET twice (or once, three times, ...)
open PLACE
close PLACE
Pick an item before you place or pour it, and place it afterwards. Open and close doors with an \
empty hand, and have one open at a time. A word in braces changes between episodes, so keep it in \
your steps, braces included."""
# Given as earlier exchanges, because small models repeat a prompt that only describes the form.
_EXAMPLES = {
    """\
Items: apple, oil. Places: left oven (shut), right oven (shut), wok, rack. The lamp of {oven} is \
lit. {oven} can be left oven or right oven.
Write the steps for: Shut the apple in the oven whose lamp is lit.""": """\
open {oven}
pick apple
place apple in {oven}
close {oven}""",
    """\
Items: rice, oil. Places: wok, rack. {number} can be once or twice.
Write the steps for: Pour the oil into the wok {number}, and leave it in the rack.""": """\
pick oil
pour oil over wok {number}
place oil in rack""",
    """\
Items: pear (at {pear.start}), lime. Places: near shelf, far shelf, bag. {pear.start} can be near \
shelf or far shelf. {pear.end} can be far shelf or near shelf.
Write the steps for: Carry the pear to the other shelf, and then put the lime in the bag.""": """\
pick pear
place pear on {pear.end}
pick lime
place lime in bag""",
}


def opening_messages(task: Task, variants: list[Variant]) -> list[Message]:
    """The picture shows the first variant. The text keeps the variables, to cover them all."""
    scene = " ".join([*_scene_sentences(task, variants[0]), *_variable_sentences(variants)])
    request = f"{scene}\nWrite the steps for: {task.instructions[0]}"
    messages: list[Message] = []
    for asked, answered in _EXAMPLES.items():
        messages.append(Message("user", [asked if messages else f"{_RULES}\n\n{asked}"]))
        messages.append(Message("assistant", [answered]))
    return [*messages, Message("user", [_picture(task, variants[0]), request])]


def correction_request(problem: str) -> Message:
    return Message("user", [f"That plan fails. {problem}\nWrite all the steps again, corrected."])


def _scene_sentences(task: Task, variant: Variant) -> list[str]:
    items = [
        f"{item} (at {start})" if isinstance(start, str) else item
        for item, start in task.items.items()
    ]
    places = [
        f"{name} (shut)" if place.door else name for name, place in variant.worlds[0].places.items()
    ]
    lamp = [f"The lamp of {task.lamp} is lit."] if task.lamp else []
    return [f"Items: {', '.join(items)}.", f"Places: {', '.join(places)}.", *lamp]


def _variable_sentences(variants: list[Variant]) -> list[str]:
    values: dict[str, list[str]] = {}
    for variant in variants:
        for name, value in variant.hidden.items():
            values.setdefault(name, []).append(value)
    return [f"{{{name}}} can be {' or '.join(dict.fromkeys(values[name]))}." for name in values]


def _picture(task: Task, variant: Variant) -> Image:
    with closing(simulation_of(task)) as sim:
        sim.reset(variant.starts, variant.worlds[0].lit, np.random.default_rng(0))
        return sim.render("scene", _PICTURE_SIZE)
