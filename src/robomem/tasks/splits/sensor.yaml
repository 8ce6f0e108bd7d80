# Training's images are sharp and clean, and its augmentation changes their exposure by less.
format: 1
sensor:
  exposure: [[0.48, 0.56], [1.45, 1.6]]
  blur: [0.3, 0.8]
  noise: [4, 10]
