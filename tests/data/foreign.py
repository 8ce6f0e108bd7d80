"""LeRobot datasets as other tools write them, whose frames show their own number."""

import json
from fractions import Fraction
from io import BytesIO

import av
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

CAMERA = "observation.images.top"
DEPTH = np.tile(np.linspace(400, 1500, 64).astype(np.uint16), (64, 1))


def numbered(number):
    bars = np.repeat([255 * (number >> bit & 1) for bit in range(8)], 8)
    return np.broadcast_to(bars[None, :, None], (64, 64, 3)).astype(np.uint8, order="C")


def numbers_in(images):
    return [int((image[32, 4::8, 0] > 127) @ 2 ** np.arange(8)) for image in images]


def write_mp4(path, frames, fps, codec="libx264", pixels="yuv420p", options=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as file:
        stream = file.add_stream(codec, Fraction(fps).limit_denominator(1001), options)
        stream.width, stream.height, stream.pix_fmt = 64, 64, pixels
        for frame in frames:
            file.mux(stream.encode(frame))
        file.mux(stream.encode())


def tiff(array):
    content = BytesIO()
    Image.fromarray(array).save(content, "tiff")
    return {"bytes": content.getvalue(), "path": None}


class Foreign:
    """Two episodes of 20 rows that share their files. Change the parts, then `save`."""

    def __init__(self, root):
        self.root, self.columns, self.features = root, {}, {}
        steps = np.tile(np.arange(20), 2)
        self.add("timestamp", np.float32(steps / 30))
        self.add("frame_index", steps)
        self.add("episode_index", np.repeat([0, 1], 20))
        self.add("index", np.arange(40))
        self.add("task_index", np.zeros(40, np.int64))
        self.episodes = {"episode_index": [0, 1], "tasks": [["Sort"]] * 2, "length": [20, 20]}
        self.episodes |= {"data/chunk_index": [0, 0], "data/file_index": [0, 0]}
        self.tasks = {0: "Sort"}
        self.film(40)

    def add(self, name, values, **feature):
        self.columns[name] = values.tolist() if values.ndim > 2 else list(values)
        shape = list(values.shape[1:]) or [1]
        self.features[name] = {"dtype": str(values.dtype), "shape": shape, "names": None, **feature}

    def film(self, count, fps=30, bounds=(0, 20 / 30, 40 / 30)):
        frames = (av.VideoFrame.from_ndarray(numbered(n), format="rgb24") for n in range(count))
        write_mp4(self._video(CAMERA, [64, 64, 3], bounds), frames, fps)

    def film_depth(self, name):
        frames = [av.VideoFrame.from_ndarray(DEPTH + n, format="gray12le") for n in range(40)]
        options = {"x265-params": "lossless=1:log-level=none:pools=1"}
        path = self._video(name, [64, 64, 1], (0, 20 / 30, 40 / 30))
        write_mp4(path, frames, 30, "libx265", "gray12le", options)
        self.features[name]["info"] = {"is_depth_map": True, "video.depth_max": 3.0}

    def save(self):
        tables = {
            "data/chunk-000/file-000.parquet": self.columns,
            "meta/episodes/chunk-000/file-000.parquet": self.episodes,
            "meta/tasks.parquet": {
                "task_index": list(self.tasks),
                "task": list(self.tasks.values()),
            },
        }
        for name, columns in tables.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            pq.write_table(pa.table(columns), self.root / name)
        info = {"codebase_version": "v3.0", "fps": 30, "robot_type": "arm"}
        (self.root / "meta/info.json").write_text(json.dumps(info | {"features": self.features}))
        return self.root

    def _video(self, name, shape, bounds):
        self.features[name] = {"dtype": "video", "shape": shape, "names": None}
        where = {"chunk_index": [0, 0], "file_index": [0, 0]}
        where |= {"from_timestamp": list(bounds[:2]), "to_timestamp": list(bounds[1:])}
        self.episodes |= {f"videos/{name}/{key}": value for key, value in where.items()}
        return self.root / f"videos/{name}/chunk-000/file-000.mp4"
