format: 2
id: "5"
suite: arena
title: Butter in the empty drawer
category: occlusion
version: 1
max_steps: 3500
fixtures:
  drawers: {kind: drawers, at: [-0.05, 0.35], facing: left}
  drainer: {kind: drainer, at: [-0.24, -0.44]}
items:
  cream cheese: "{drawer.cheese}"
  cookies: "{drawer.cookies}"
  butter: [0.08, -0.22]
  milk: [0.0, -0.42]
  bbq sauce: [-0.26, -0.26]
hidden:
  drawer:
    - {empty: top drawer, cheese: middle drawer, cookies: bottom drawer}
    - {empty: middle drawer, cheese: bottom drawer, cookies: top drawer}
    - {empty: bottom drawer, cheese: top drawer, cookies: middle drawer}
    - {empty: top drawer, cheese: bottom drawer, cookies: middle drawer}
    - {empty: middle drawer, cheese: top drawer, cookies: bottom drawer}
    - {empty: bottom drawer, cheese: middle drawer, cookies: top drawer}
instructions:
  - >-
    Open and shut the top, middle and bottom drawers in turn. Then reopen the one that was
    empty, put the butter in it, and shut it.
  - >-
    Look in each drawer from top to bottom, closing each one again. Open the drawer that held
    nothing, store the butter there, and close it.
  - >-
    One drawer is vacant. Check all three, top first and bottom last, shutting each. Then open
    the vacant one, add the butter, and shut it.
plan:
  - open top drawer
  - close top drawer
  - open middle drawer
  - close middle drawer
  - open bottom drawer
  - close bottom drawer
  - open {drawer.empty}
  - pick butter
  - place butter in {drawer.empty}
  - close {drawer.empty}
