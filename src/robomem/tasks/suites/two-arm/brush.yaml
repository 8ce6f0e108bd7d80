format: 2
id: brush
suite: two-arm
title: Brush plates with swaps
category: sequence
version: 1
max_steps: 3000
arms: 2
script: brush
fixtures:
  left spot: {kind: spot, at: [0.05, -0.15]}
  middle spot: {kind: spot, at: [0.05, 0.0]}
  right spot: {kind: spot, at: [0.05, 0.15]}
  mat: {kind: mat, at: [-0.2, 0.0]}
  tray: {kind: tray, at: [-0.1, 0.47]}
items:
  red dish: away
  green dish: away
  blue dish: away
  brush: [-0.05, -0.45]
hidden:
  row:
    - red green blue
    - red blue green
    - green red blue
    - green blue red
    - blue red green
    - blue green red
  first swap: [left middle, left right, middle right]
  second swap: [left middle, left right, middle right]
instructions:
  - >-
    Set the brush on the mat and take it up again. Brush each dish once, always the leftmost that
    is not yet brushed. Then put the brush in the tray.
  - >-
    Pass the brush across by way of the mat. Give every dish one brushing, taking the leftmost
    unbrushed dish each time, and leave the brush in the tray.
  - >-
    After handing the brush over on the mat, brush the three dishes once each. Choose the leftmost
    of those still to do. The brush ends in the tray.
