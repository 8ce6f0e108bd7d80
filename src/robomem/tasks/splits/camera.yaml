# Every number lies beyond training's range, even when its images are also turned, zoomed and
# shifted. Some go one way only: a lower scene camera would hide items behind each other, and a wrist
# camera that is wider or tilted up would see into the bins. The scene camera cannot pan or tilt so
# far without cropping things, and narrows its view as it goes back.
format: 1
scene_camera:
  orbit: [[-6, -4.5], [4.5, 6]]
  rise: [1, 2]
  back: [0.235, 0.25]
  roll: [[-8.2, -7.2], [7.2, 8.2]]
  widen: [-7.6, -7]
wrist_camera:
  orbit: [[-5, -3], [3, 5]]
  rise: [[-5, -3], [3, 5]]
  pan: [[-10, -8.5], [8.5, 10]]
  tilt: [-12, -9]
  roll: [[-11, -7.5], [7.5, 11]]
  widen: [-12, -9]
