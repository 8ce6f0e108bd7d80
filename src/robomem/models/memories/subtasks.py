"""The memory `subtasks`: a text of what the planner has said."""

from collections import deque

from robomem.core.protocols import Frame


class SubtaskMemory:
    """Recalls the latest `length` subtasks, oldest first. It holds nothing that was only seen."""

    cameras = ()

    def __init__(self, length: int = 24) -> None:
        self.length = length

    def reset(self) -> None:
        self.said: deque[str] = deque(maxlen=self.length)

    def add(self, frame: Frame) -> None:
        if frame.subtask and not (self.said and self.said[-1] == frame.subtask):
            self.said.append(frame.subtask)

    def recall(self, prompt: str) -> str:
        return "\n".join(self.said)
