"""The splits `camera` and `unseen` of robomem 0.1, which its runs and stores are drawn under."""

CAMERAS_OF_VERSION_1 = {
    "scene_camera": {
        "orbit": [[-5, -3.5], [3.5, 5]],
        "rise": [-4.5, -3.3],
        "back": [0.06, 0.085],
        "pan": [[-1.1, -0.7], [0.7, 1.1]],
        "tilt": [[-3, -2], [2, 3]],
        "roll": [[-3.8, -2.3], [2.3, 3.8]],
        "widen": [-2.8, -2],
    },
    "wrist_camera": {
        "orbit": [[-3, -2], [2, 3]],
        "rise": [[-3, -2], [2, 3]],
        "pan": [[-3, -2], [2, 3]],
        "tilt": [-6, -3.5],
        "roll": [[-5, -2.5], [2.5, 5]],
        "widen": [[-6, -3.5], [2.5, 4]],
    },
}
