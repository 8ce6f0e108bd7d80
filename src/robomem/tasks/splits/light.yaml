# Lower and further to the side, dimmer or harsher, and more strongly tinted than in training.
format: 1
light:
  azimuth: [[-85, -55], [55, 85]]
  elevation: [28, 44]
  strength: [[0.1, 0.2], [0.62, 0.8]]
  ambient: [[0.22, 0.3], [0.58, 0.64]]
  colour: ["#ffd6a0", "#c4d8ff", "#ffd2dc", "#dcf5c8", "#e2d2ff"]
