"""The words that a VLM planner reads and writes, in training and at run time alike."""

import json
from collections.abc import Sequence

IMAGE = "<image>"

SYSTEM_PROMPT = (
    "You plan for a robot arm. Each request holds the robot's goal, any frames kept from earlier "
    "in the episode, and the latest frames. Decide the one subtask that the robot should be doing "
    "now, and which of the latest frames show something it will need to recall. Answer with one "
    'JSON object: "current_subtask" is the subtask, and "keyframe_positions" lists the latest '
    "frames to keep, counted from 1 for the oldest, or is empty."
)


def user_prompt(instruction: str, memory_frames: int, window_frames: int) -> str:
    """The request, with a placeholder for each remembered frame and then each recent one."""
    # A placeholder in the user's own text would shift every image by one.
    lines = [f"Goal: {instruction.replace(IMAGE, '[image]')}"]
    if memory_frames:
        lines += ["Kept frames, oldest first:", *[IMAGE] * memory_frames]
    lines += ["Latest frames, oldest first:", *[IMAGE] * window_frames]
    return "\n".join(lines)


def reply_text(subtask: str, positions: Sequence[int]) -> str:
    return json.dumps({"current_subtask": subtask, "keyframe_positions": list(positions)})
