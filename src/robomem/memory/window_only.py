"""The memory of `no-history`, `short-history` and `long-history`."""

from robomem.core.protocols import Frame


class WindowOnly:
    """Recalls nothing, so that the planner sees only the recent window."""

    cameras = ()

    def reset(self) -> None:
        pass

    def add(self, frame: Frame) -> None:
        pass

    def recall(self, prompt: str) -> list[Frame]:
        return []
