format: 2
id: shell
suite: two-arm
title: Shell game
category: occlusion
version: 1
max_steps: 2200
arms: 2
script: shell
fixtures:
  left spot: {kind: spot, at: [0.1, -0.145]}
  middle spot: {kind: spot, at: [0.1, 0.0]}
  right spot: {kind: spot, at: [0.1, 0.145]}
  mat: {kind: mat, at: [-0.05, -0.46]}
  tray: {kind: tray, at: [-0.1, 0.47]}
items:
  cup 1: left spot
  cup 2: middle spot
  cup 3: right spot
  ruby: "{under}"
hidden:
  under: [left spot, middle spot, right spot]
  swaps:
    - left middle, left right, left middle
    - left middle, left right, middle right
    - left middle, middle right, left middle
    - left middle, middle right, left right
    - left right, left middle, left right
    - left right, left middle, middle right
    - left right, middle right, left middle
    - left right, middle right, left right
    - middle right, left middle, left right
    - middle right, left middle, middle right
    - middle right, left right, left middle
    - middle right, left right, middle right
instructions:
  - >-
    Watch the cups being shuffled. Move the one that covers the ruby to the mat, and put the ruby
    in the tray.
  - >-
    Follow the ruby through the shuffle. Lift its cup onto the mat, then leave the ruby in the
    tray.
  - >-
    The ruby is under one of three cups, which will be swapped. Set that cup on the mat and take
    the ruby to the tray.
