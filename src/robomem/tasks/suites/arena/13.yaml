format: 2
id: "13"
suite: arena
title: Cookies and butter in one drawer
category: occlusion
version: 1
max_steps: 3000
fixtures:
  drawers: {kind: drawers, at: [-0.05, 0.35], facing: left}
  drainer: {kind: drainer, at: [-0.24, -0.44]}
items:
  cookies: [0.09, -0.2]
  butter: [-0.07, -0.21]
  chocolate pudding: [0.13, -0.34]
  milk: [0.0, -0.42]
  bbq sauce: [-0.26, -0.26]
hidden:
  drawer: [top drawer, middle drawer, bottom drawer]
lamp: "{drawer}"
instructions:
  - >-
    Open the drawer whose lamp is lit, put the cookies in it, and shut it. Then open the same
    drawer, put the butter in it, and shut it.
  - >-
    Store the cookies in the lit drawer and close it. Reopen that drawer, add the butter, and
    close it again.
  - >-
    A lamp marks one drawer. Shut the cookies away in it. After that, shut the butter away in
    the same one.
plan:
  - open {drawer}
  - pick cookies
  - place cookies in {drawer}
  - close {drawer}
  - open {drawer}
  - pick butter
  - place butter in {drawer}
  - close {drawer}
