import os
from pathlib import Path

import numpy as np

from robomem.data.video import write_video


def test_encoding_av1_makes_no_thread_real_time(tmp_path):
    policies = set()

    def images():
        for _ in range(3):
            yield np.zeros((64, 64, 3), np.uint8)
            threads = Path("/proc/self/task").iterdir()
            policies.update(os.sched_getscheduler(int(thread.name)) for thread in threads)

    write_video(tmp_path / "video.mp4", images(), 10, "av1")

    assert os.SCHED_FIFO not in policies | {os.sched_getscheduler(0)}
