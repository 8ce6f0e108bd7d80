"""Numbering the episodes and texts of a new LeRobot dataset, and writing its meta/ folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from robomem.core.files import write_json
from robomem.data.episode import Episode
from robomem.data.lerobot import layout
from robomem.data.lerobot.carried import Carried
from robomem.data.lerobot.layout import Feature, Version
from robomem.data.lerobot.metadata import write_lines, write_table, write_texts
from robomem.data.lerobot.stats import Stats, dataset_stats


class Texts:
    """A table of tasks or subtasks. Those that it begins with keep their indices."""

    def __init__(self, by_index: Mapping[int, str]) -> None:
        self.by_index = dict(by_index)
        self._indices = {text: index for index, text in sorted(by_index.items(), reverse=True)}
        self._unused = max(by_index, default=-1) + 1

    def index(self, text: str) -> int:
        """The index of a text, which is added if it is new."""
        if text not in self._indices:
            self._indices[text], self.by_index[self._unused] = self._unused, text
            self._unused += 1
        return self._indices[text]


class Catalog:
    """`prompts` and `subtasks` give each text's index, and `offsets` each episode's first row."""

    def __init__(self, root: Path, version: Version, fps: float, carried: Carried | None) -> None:
        self._root, self.version, self._fps, self._carried = root, version, fps, carried
        self.prompts = Texts(carried.texts("task") if carried else {})
        self.subtasks = Texts(carried.texts("subtask") if carried else {})
        self.offsets = [0]
        self._episodes: list[dict[str, Any]] = []

    def add(self, index: int, episode: Episode) -> None:
        for prompt in episode.prompts:
            self.prompts.index(prompt)
        for label, _, _ in episode.segments:
            self.subtasks.index(label)
        self.offsets.append(self.offsets[-1] + len(episode))
        self._episodes.append(
            {
                **(self._carried.episode_fields(index) if self._carried else {}),
                "episode_index": len(self._episodes),
                "tasks": episode.prompts,
                "length": len(episode),
                **{column: getattr(episode, name) for name, column in layout.OWN_COLUMNS.items()},
            }
        )

    def data_path(self, number: int) -> Path:
        return self._path(layout.DATA_PATHS[self.version], number)

    def video_path(self, number: int, key: str) -> Path:
        return self._path(layout.VIDEO_PATHS[self.version], number, key)

    def write(self, features: dict[str, Feature]) -> None:
        """Call once the data files and videos are written."""
        videos = [key for key, feature in features.items() if feature["dtype"] == "video"]
        measured = {key: one for key, one in features.items() if not layout.is_depth(key, one)}
        files = [
            {
                key: self.video_path(at, key) if key in videos else self.data_path(at)
                for key in measured
            }
            for at in range(len(self._episodes))
        ]
        lengths = [episode["length"] for episode in self._episodes]
        whole, each = dataset_stats(measured, files, lengths, self._fps)
        if self._carried:
            whole |= self._carried.depth_stats()
            self._carried.copy_other_files(self._root)
        write_json(self._root / "meta" / "stats.json", whole)
        write_texts(self._root, "task", self.version, self.prompts.by_index)
        if any(self.subtasks.by_index.values()):
            write_texts(self._root, "subtask", self.version, self.subtasks.by_index)
        info = self._info(features, videos)
        if self.version == "v3.0":
            self._write_episode_tables(videos, each)
        else:
            write_lines(self._root / "meta" / "episodes.jsonl", self._episodes)
            lines = ({"episode_index": number, "stats": one} for number, one in enumerate(each))
            write_lines(self._root / "meta" / "episodes_stats.jsonl", lines)
            info["total_videos"] = len(videos) * len(lengths)
            info["total_chunks"] = -(-len(lengths) // layout.FILES_PER_CHUNK)
        # Last, because it is what makes the folder a dataset.
        write_json(self._root / "meta" / "info.json", info)

    def _info(self, features: dict[str, Feature], videos: list[str]) -> dict[str, Any]:
        return {
            "codebase_version": self.version,
            "robot_type": None,
            **(self._carried.info_fields() if self._carried else {}),
            "fps": layout.whole_if_possible(self._fps),
            "total_episodes": len(self._episodes),
            "total_frames": self.offsets[-1],
            "total_tasks": len(self.prompts.by_index),
            "chunks_size": layout.FILES_PER_CHUNK,
            "splits": {"train": f"0:{len(self._episodes)}"},
            "data_path": layout.DATA_PATHS[self.version],
            "video_path": layout.VIDEO_PATHS[self.version] if videos else None,
            "features": features,
        }

    def _write_episode_tables(self, videos: list[str], stats: list[dict[str, Stats]]) -> None:
        rows = []
        for number, episode in enumerate(self._episodes):
            chunk, file = divmod(number, layout.FILES_PER_CHUNK)
            row = episode | {"dataset_from_index": self.offsets[number]}
            row["dataset_to_index"] = self.offsets[number + 1]
            for part in ("data", "meta/episodes", *(f"videos/{key}" for key in videos)):
                row |= {f"{part}/chunk_index": chunk, f"{part}/file_index": file}
            for key in videos:
                row[f"videos/{key}/from_timestamp"] = 0.0
                row[f"videos/{key}/to_timestamp"] = episode["length"] / self._fps
            for key, values in stats[number].items():
                row |= {f"stats/{key}/{name}": value for name, value in values.items()}
            rows.append(row)
        # From one table, so that a field that some episodes lack has one type in every file.
        names = dict.fromkeys(name for row in rows for name in row)
        table = pa.table({name: [row.get(name) for row in rows] for name in names})
        for number in range(len(rows)):
            write_table(self._path(layout.EPISODES_PATH, number), table.slice(number, 1))

    def _path(self, template: str, number: int, video_key: str = "") -> Path:
        chunk, file = divmod(number, layout.FILES_PER_CHUNK)
        return self._root / template.format(
            video_key=video_key,
            chunk_index=chunk,
            file_index=file,
            episode_chunk=chunk,
            episode_index=number,
        )
