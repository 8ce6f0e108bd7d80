"""MemER's keyframe filter, which turns a stream of nominations into a few keyframes."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable
from operator import index, itemgetter

from robomem.core.errors import InputError


class KeyframeFilter:
    """Clusters every nomination so far by single linkage, and keeps each cluster's lower median.

    Nominations at most `merge_distance` frames apart share a cluster, and a repeat is another
    vote. All numbers are raw frame numbers. A nomination touches only the clusters beside it, so
    its cost does not grow with the length of the episode.

    Example:
        >>> memory = KeyframeFilter(merge_distance=5)
        >>> memory.nominate([2, 3, 6, 7, 40])
        >>> memory.keyframes(before=33)
        [3]

    Args:
        merge_distance: The most frames between two nominations of one cluster.
        capacity: How many of the latest clusters give a keyframe: None means all, and 0 none.
    """

    def __init__(self, merge_distance: int, capacity: int | None = None) -> None:
        if not merge_distance >= 0:
            raise InputError(f"merge_distance must be 0 or more, not {merge_distance}.")
        if capacity is not None and not capacity >= 0:
            raise InputError(f"capacity must be 0 or more, or None for no limit, not {capacity}.")
        self.merge_distance = merge_distance
        self.capacity = capacity
        self._clusters: list[list[int]] = []  # sorted votes, in order of time
        self._medians: list[int] = []

    def nominate(self, frames: Iterable[int]) -> None:
        """Add a vote for each frame. As in MemER, frames before the start (below 0) are dropped."""
        try:
            votes = [index(frame) for frame in frames]
        except TypeError as error:
            raise InputError(f"Nominate a list of whole frame numbers, not {frames!r}.") from error
        for frame in votes:
            if frame >= 0:
                self._vote(frame)

    def keyframes(self, before: int | None = None) -> list[int]:
        """The keyframes, oldest first, less those at or after `before`, the window's start.

        A keyframe that the window hides still takes up capacity.
        """
        count = len(self._medians)
        start = 0 if self.capacity is None else max(0, count - self.capacity)
        stop = count if before is None else bisect_left(self._medians, before)
        return self._medians[start:stop]

    def candidates(self, since: int) -> set[int]:
        """Earlier frames that can still be keyframes, if no later vote is for one before `since`.

        A cluster out of such votes' reach is settled. In the others the median can only rise.
        """
        settled = bisect_left(self._clusters, since - self.merge_distance, key=itemgetter(-1))
        start = 0 if self.capacity is None else max(0, settled - self.capacity)
        frames = set(self._medians[start:settled])
        for votes in self._clusters[settled:]:
            frames.update(votes[(len(votes) - 1) // 2 :])
        return frames

    def _vote(self, frame: int) -> None:
        # A vote is within reach of no cluster, of one, or of two that it joins.
        start = bisect_left(self._clusters, frame - self.merge_distance, key=itemgetter(-1))
        stop = bisect_right(self._clusters, frame + self.merge_distance, key=itemgetter(0))
        votes = self._clusters[start] if start < stop else []
        for later in self._clusters[start + 1 : stop]:
            votes.extend(later)
        insort(votes, frame)
        self._clusters[start:stop] = [votes]
        self._medians[start:stop] = [votes[(len(votes) - 1) // 2]]
