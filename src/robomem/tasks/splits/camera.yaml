# Every number lies outside its range in training.
format: 1
scene_camera:
  orbit: [[-6, -3.5], [3.5, 6]]
  rise: [-8, -4.5]
  back: [0.07, 0.12]
  pan: [[-1.5, -1], [1, 1.5]]
  tilt: [[-3, -2], [2, 3]]
  roll: [[-4.5, -2.5], [2.5, 4.5]]
  widen: [[-2.5, -1.5], [2.5, 3.5]]
wrist_camera:
  orbit: [[-3, -2], [2, 3]]
  rise: [[-3, -2], [2, 3]]
  pan: [[-3, -2], [2, 3]]
  tilt: [[-3, -2], [2, 3]]
  roll: [[-5, -2.5], [2.5, 5]]
  widen: [[-6, -3.5], [3.5, 6]]
