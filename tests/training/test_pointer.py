from dataclasses import replace

import numpy as np
import torch

from robomem.data import open_dataset
from robomem.models.flow.checkpoint import ExecutorDescription, FlowArchitecture, Quantiles
from robomem.models.flow.pointer import Pointer
from robomem.training.augmentation import augment
from robomem.training.executor.chunks import chunks_of

COLOURS = {"red": (255, 0, 0), "blue": (0, 0, 255)}


def described(state, actions=7, hands=((0, 1, 2),)):
    """Its normalisation changes nothing."""
    state, actions = (Quantiles(q01=(-1,) * size, q99=(1,) * size) for size in (state, actions))
    shape = FlowArchitecture(image_size=48, channels=8, features=16, pointer=True)
    words = tuple(COLOURS)
    named = {"cameras": ("scene",), "words": words, "hands": hands}
    return ExecutorDescription(architecture=shape, fps=2, state=state, actions=actions, **named)


def test_goals_are_where_the_working_hand_closes_or_else_gets_farthest(workspace):
    states, actions = np.zeros((8, 16), np.float32), np.zeros((8, 14), np.float32)
    states[:, 1] = [0, 0.25, 0.5, 0.75, 0.75, 0.75, 0.75, 0.75]  # the left hand's y
    states[:, 8] = [0, 0, 0, 0, 0, 0.5, 1, 0.75]  # the right hand's x
    actions[:, 6] = [-1, -1, -1, 1, 1, 1, 1, 1]
    episode = replace(
        open_dataset(workspace / "demos").episode(0),
        subtasks=("pick cup",) * 4 + ("wipe mat",) * 4,
        states=states,
        state_names=(),
        actions=actions,
        executed_actions=actions + 1e-3,  # so that no step is a pause
    )
    chunks = chunks_of(episode, described(16, 14, ((0, 1, 2), (8, 9, 10))), stride=1)
    np.testing.assert_allclose(chunks.goals / 4, [[0, 0.5, 0]] * 4 + [[1, 0, 0]] * 4, atol=1e-5)
    np.testing.assert_allclose(chunks.ways[[1, 5]] / 4, [[0, 0.25, 0], [0.5, 0, 0]], atol=1e-5)
    assert chunks.is_on_the_way.tolist() == [True, True, True, False] * 2
    asked = chunks.subtasks[np.arange(8)[:, None] + chunks.ahead]
    assert asked[2, :3].tolist() == ["pick cup", "wipe mat", "pick cup"]
    assert set(asked[5]) == {"wipe mat"}


def test_it_finds_named_things_and_the_map_to_places_from_goals_alone():
    """The camera is nearer than the pointer begins by assuming, and off centre."""
    torch.manual_seed(0)
    pointer = Pointer(described(8))
    optimizer = torch.optim.Adam(pointer.parameters(), 1e-2)

    def scenes():
        corners, images = torch.randint(41, (24, 3, 2)), torch.zeros(24, 48, 48, 3).byte()
        for image, places in zip(images, corners, strict=True):
            for (row, column), colour in zip(places, [(255,) * 3, *COLOURS.values()], strict=True):
                image[row : row + 7, column : column + 7] = torch.tensor(colour)
        return images, torch.nn.functional.pad(corners[:, 1:] / 16 - 1, (0, 1), value=0.2)

    for step in range(150):
        images, goals = scenes()
        knocks = augment(images, 0.5)
        optimizer.param_groups[0]["lr"] = 1e-2 * (1 - step / 150)
        optimizer.zero_grad()
        pointer.losses(images, [*COLOURS] * 24, goals, knocks).mean().backward()
        optimizer.step()
    images, goals = scenes()
    for number, name in enumerate(COLOURS):
        misses = (pointer.eval()(images, [name] * 24)[:, :3] - goals[:, number]).norm(dim=1)
        assert (misses < 0.25).float().mean() > 0.8  # a guess would miss by 1
