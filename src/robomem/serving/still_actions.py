"""The actions that hold a client's robot still, for an executor that has not learnt `wait`."""

import numpy as np

from robomem.agent.parts.presets import DROID_GRIPPER_KEY, DROID_JOINTS, REPLANS
from robomem.agent.views import GivenObservation
from robomem.core.conventions import STATE_KEY, Array
from robomem.core.errors import InputError
from robomem.core.robot_spec import PANDA, robot_with
from robomem.serving.options import ServingOptions

_FIRST_LENGTH = 10  # of a chunk, until the executor gives one. openpi's DROID loop asserts it


def still_chunk(senses: GivenObservation, last: Array | None, options: ServingOptions) -> Array:
    """A chunk as long as the `last` one, that moves nothing and keeps each gripper's command.

    The size of a state alone does not tell that zeros are safe: they may be a position to jump to.
    """
    message, preset, repeats = senses.observation, options.preset, options.absolute_actions
    latest = None if last is None else last[: REPLANS.get(preset)][-1]  # that the client has run
    state = message.get(STATE_KEY, message.get("state"))
    robot = PANDA if preset == "libero" else None
    if senses.is_simulated or options.relative_actions:
        robot = robot or robot_with(np.size(message.get(STATE_KEY, ())))
    if repeats and (latest is not None or state is not None):
        action = np.asarray(state, float) if latest is None else latest
    elif preset == "droid":  # joint velocities, and then the gripper's position
        measured = np.ravel(message.get(DROID_GRIPPER_KEY, 0.0))
        action = np.append(np.zeros(DROID_JOINTS), (measured if latest is None else latest)[-1])
    elif robot and not repeats and latest is None:
        action = robot.still_action()
    elif robot and latest is not None and len(latest) == robot.action_size:
        action = robot.still_action(latest[robot.grippers])
    else:
        raise InputError(
            "The planner said `wait`, which an openpi policy has not learnt, and robomem does not "
            "know which action holds this robot still. Start the server with its --preset, with "
            "--absolute-actions if its actions are positions, or with --relative-actions if its "
            "state and actions are those of robomem's robots. If the executor was trained on "
            """`wait`, give --policy-kwargs '{"send_wait": true}'."""
        )
    return np.tile(action, (_FIRST_LENGTH if last is None else len(last), 1))
