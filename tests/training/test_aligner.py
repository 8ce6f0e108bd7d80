import math

import numpy as np
import torch
from scipy import ndimage

from robomem.models.flow.executor import FlowExecutor
from robomem.tasks.env import TaskEnv
from robomem.training.augmentation import augment


def test_a_knock_tells_where_each_pixel_came_from():
    torch.manual_seed(0)
    places = torch.arange(64 * 64).view(1, 64, 64).repeat(20, 1, 1)
    knocks = augment(torch.zeros(20, 64, 64, 3, dtype=torch.uint8), 0.5, places)
    assert knocks.any(1).sum() == 10
    for (cos, sin, across, down), came_from in zip(knocks.tolist(), places, strict=True):
        # As complex numbers, in pixels from the middle.
        expected = complex(1 + cos, sin) * complex(48 - 31.5, 20 - 31.5) + 32 * complex(
            across, down
        )
        row, column = divmod(came_from[20, 48].item(), 64)
        assert abs(complex(column - 31.5, row - 31.5) - expected) < 0.75


def test_the_shipped_aligner_undoes_a_larger_knock_than_it_has_met():
    with TaskEnv("12", 96) as env:
        image = env.reset(seed=50)[0]["observation/wrist_image"]
    turn = math.radians(8)
    matrix = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
    offset = 47.5 - matrix @ (47.5, 47.5) + (9, 8)
    planes = [
        ndimage.affine_transform(plane, matrix, offset, order=1, mode="nearest")
        for plane in image.transpose(2, 0, 1)
    ]
    knocked, align = np.stack(planes, 2), FlowExecutor.load("flow").aligners[-1]
    with torch.no_grad():
        straight, undone = (align(torch.tensor(one)).numpy() for one in (image, knocked))

    def difference(first, second):
        return np.abs(first.astype(float) - second)[60:, 16:80].mean()  # about the fingers

    np.testing.assert_array_equal(straight, image)
    assert difference(undone, image) < difference(knocked, image) / 3
