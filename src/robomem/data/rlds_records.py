"""TensorFlow's half of an RLDS export, as a script that never draws.

It reads msgpack from its input: a job, and then any examples.
"""

import os
import sys
from typing import Any

import msgpack
import numpy as np


def main() -> None:
    os.environ.setdefault("NO_GCE_CHECK", "true")  # or TensorFlow may ask a cloud's metadata host
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    import tensorflow as tf
    import tensorflow_datasets as tfds

    messages = msgpack.Unpacker(sys.stdin.buffer, max_buffer_size=2**31 - 1)  # a record's limit
    job = next(messages)
    features = _features(tfds.features, **job["shapes"])
    if "shard" in job:
        with tf.io.TFRecordWriter(job["shard"]) as file:
            for example in messages:
                file.write(features.serialize_example(example))
    else:
        tfds.folder_dataset.write_metadata(
            data_dir=os.fsdecode(job["folder"]),
            features=features,
            split_infos=[tfds.core.SplitInfo("train", job["counts"], job["size"])],
            check_data=False,
        )


def _features(
    kinds: Any, images: dict[str, list[int]], vectors: dict[str, int], action_size: int
) -> Any:
    def vector(size: int) -> Any:
        return kinds.Tensor(shape=(size,), dtype=np.float32)

    seen = {
        key: kinds.Image(shape=tuple(shape), encoding_format="jpeg")
        for key, shape in images.items()
    }
    seen |= {key: vector(size) for key, size in vectors.items()}
    step = {
        "observation": seen,
        "action": vector(action_size),
        **{name: kinds.Scalar(np.float32) for name in ("discount", "reward")},
        **{name: kinds.Scalar(np.bool_) for name in ("is_first", "is_last", "is_terminal")},
        "language_instruction": kinds.Text(),
    }
    return kinds.FeaturesDict(
        {"steps": kinds.Dataset(step), "episode_metadata": {"file_path": kinds.Text()}}
    )


if __name__ == "__main__":
    main()
