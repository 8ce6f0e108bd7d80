import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from data.foreign import numbered, numbers_in

from robomem.data.video import encoding, read_video, write_video


def test_encoding_av1_makes_no_thread_real_time(tmp_path):
    policies = set()

    def images():
        for _ in range(3):
            yield np.zeros((64, 64, 3), np.uint8)
            threads = Path("/proc/self/task").iterdir()
            policies.update(os.sched_getscheduler(int(thread.name)) for thread in threads)

    write_video(tmp_path / "video.mp4", images(), 10, "av1")

    assert os.SCHED_FIFO not in policies | {os.sched_getscheduler(0)}


@pytest.mark.parametrize("codec", ["av1", "h264"])
def test_a_still_stretch_is_encoded_once_and_read_at_every_step(tmp_path, monkeypatch, codec):
    shown, encoded = [1, 2, 3, *[4] * 60, 5, 6, 7, *[8] * 21], []
    encode = encoding._encode
    monkeypatch.setattr(encoding, "_encode", lambda *both: encoded.append(1) or encode(*both))
    write_video(tmp_path / "video.mp4", map(numbered, shown), 20, codec)
    assert len(encoded) == 13
    for steps in (range(len(shown)), [31, 63, 86]):
        images = read_video(tmp_path / "video.mp4", 0, 20, steps)
        assert numbers_in(images) == [shown[step] for step in steps]


def test_a_forked_child_decodes_after_its_parent_has(lerobot):
    program = """
import gc, os, signal, sys
from robomem.data import open_dataset
dataset = open_dataset(sys.argv[1])
next(dataset.frames(0, "scene"))
if not os.fork():
    signal.alarm(20)
    gc.collect()
    os._exit(len(list(dataset.frames(1, "scene"))))
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    done = subprocess.run([sys.executable, "-c", program, lerobot], capture_output=True, text=True)
    assert done.stdout == "27\n"
