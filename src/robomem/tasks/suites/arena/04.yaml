format: 2
id: "4"
suite: arena
title: Butter in the occupied drawer
category: occlusion
version: 1
max_steps: 3500
fixtures:
  drawers: {kind: drawers, at: [-0.05, 0.35], facing: left}
  drainer: {kind: drainer, at: [-0.24, -0.44]}
items:
  cream cheese: "{occupied}"
  butter: [0.08, -0.22]
  milk: [0.0, -0.42]
  bbq sauce: [-0.26, -0.26]
hidden:
  occupied: [top drawer, middle drawer, bottom drawer]
instructions:
  - >-
    Open and shut the top, middle and bottom drawers in turn. Then reopen the one that held
    something, put the butter in it, and shut it.
  - >-
    Look in each drawer from top to bottom, closing each one again. Open the drawer that was not
    empty, store the butter there, and close it.
  - >-
    One drawer is occupied. Check all three, top first and bottom last, shutting each. Then open
    the occupied one, add the butter, and shut it.
plan:
  - open top drawer
  - close top drawer
  - open middle drawer
  - close middle drawer
  - open bottom drawer
  - close bottom drawer
  - open {occupied}
  - pick butter
  - place butter in {occupied}
  - close {occupied}
