from dataclasses import replace

import numpy as np
import pytest
import torch

from robomem.core.errors import InputError
from robomem.data import open_dataset
from robomem.models.flow.checkpoint import ExecutorDescription, FlowArchitecture, Quantiles
from robomem.models.flow.pointer import Pointer
from robomem.training.executor.chunks import chunks_of

COLOURS = {"red": (1.0, -1, -1), "blue": (-1.0, -1, 1)}


def described(state, actions=7):
    """Its normalisation changes nothing."""
    state, actions = (Quantiles(q01=(-1,) * size, q99=(1,) * size) for size in (state, actions))
    shape = FlowArchitecture(image_size=48, channels=8, features=16, pointer=True)
    words = tuple(COLOURS)
    return ExecutorDescription(
        architecture=shape, cameras=("scene",), fps=2, words=words, state=state, actions=actions
    )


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
    chunks = chunks_of(episode, described(16, 14), stride=1)
    np.testing.assert_allclose(chunks.goals / 4, [[0, 0.5, 0]] * 4 + [[1, 0, 0]] * 4, atol=1e-5)
    np.testing.assert_allclose(chunks.hands[[1, 5]] / 4, [[0, 0.25, 0], [0.5, 0, 0]], atol=1e-5)
    assert chunks.is_on_the_way.tolist() == [True, True, True, False] * 2
    asked = chunks.subtasks[np.arange(8)[:, None] + chunks.ahead]
    assert asked[2, :3].tolist() == ["pick cup", "wipe mat", "pick cup"]
    assert set(asked[5]) == {"wipe mat"}
    with pytest.raises(InputError, match="hand's position"):
        chunks_of(replace(episode, states=states[:, :5]), described(5, 14), stride=1)


def test_with_a_depth_a_thing_under_the_goal_counts_and_one_over_it_does_not():
    pointer = Pointer(described(8))
    pointer.query.weight.data.zero_()
    pointer.query.bias.data.fill_(1)

    def loss(row, depth):
        cells = torch.zeros(1, 1, 36, 16)
        cells[0, 0, 6 * row + 2] = 1  # all the heat is here, and the goal is between rows 2 and 3
        return pointer.losses(cells, ["red"], torch.zeros(1, 1, 3), torch.zeros(1, 3), depth)

    under, over = ([loss(row, depth)["pointing"].item() for depth in (0, 2)] for row in (5, 0))
    assert under[1] < 3 and min(under[0], *over) > 9


def test_it_finds_named_things_and_the_cameras_projection_from_goals_alone():
    """Here x is down the image, which the projection does not begin by knowing."""
    torch.manual_seed(0)
    pointer = Pointer(described(8))
    optimizer = torch.optim.Adam(pointer.parameters(), 1e-2)
    for _ in range(120):
        cells, images = torch.randint(6, (24, 3, 2)), torch.zeros(24, 3, 48, 48)
        for image, places in zip(images, 8 * cells, strict=True):
            for (row, column), colour in zip(places, [*COLOURS.values(), (1.0, 1, 1)], strict=True):
                image[:, row : row + 8, column : column + 8] = torch.tensor(colour)[:, None, None]
        positions = torch.cat([cells / 2.5 - 1, torch.zeros(24, 3, 1)], 2)
        seen = pointer.cells([images])
        losses = pointer.losses(seen, [*COLOURS] * 24, positions[:, :2], positions[:, 2])
        optimizer.zero_grad()
        sum(losses.values()).backward()
        optimizer.step()
    for number, name in enumerate(COLOURS):
        peaks = pointer(seen, [name] * 24)[1][0, :, :2]
        assert ((peaks - positions[:, number, :2]).norm(dim=1) < 0.2).float().mean() > 0.8
    rows, columns = pointer.projection.weight[:, :2].tolist()
    assert rows[0] > 5 * abs(rows[1]) and columns[1] > 5 * abs(columns[0])
