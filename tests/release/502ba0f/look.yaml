format: 1
light: {ambient: [0.2, 0.3], azimuth: 60, colour: [white, "#ffd6a0"]}
table: {pattern: marble, colour: lightgrey}
scene_camera: {orbit: [[-10, -5], [5, 10]]}
clutter: {count: [1, 3], kind: [plant, books, fork], colour: teal}
