"""The peer's half of speed.py: robosuite's PickPlace with a Panda, timed in its own environment.

For each line that it reads, it takes steps for a while and answers with a line of JSON.
"""

import json
import resource
import sys
import time

import numpy as np
import robosuite

SECONDS = 1.5


def main(cameras: bool) -> None:
    env = robosuite.make(
        "PickPlace",
        robots="Panda",
        controller_configs=robosuite.load_controller_config(default_controller="OSC_POSE"),
        control_freq=20,
        ignore_done=True,
        has_renderer=False,
        has_offscreen_renderer=cameras,
        use_camera_obs=cameras,
        camera_names=["agentview", "robot0_eye_in_hand"],
        camera_heights=256,
        camera_widths=256,
    )
    began = time.process_time()
    env.reset()
    reset_seconds = time.process_time() - began
    env.step(np.zeros(7))  # the first step compiles the controller, which is not counted

    wander = np.random.default_rng(0)
    for _ in sys.stdin:
        steps, began = 0, time.process_time()
        while (seconds := time.process_time() - began) < SECONDS:
            env.step([*wander.uniform(-0.2, 0.2, 6), -1])
            steps += 1
        peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        turn = {"steps": steps, "seconds": seconds, "reset": reset_seconds, "peak_mib": peak_mib}
        print(json.dumps(turn), flush=True)
    env.close()


if __name__ == "__main__":
    main(cameras=sys.argv[1] == "on")
