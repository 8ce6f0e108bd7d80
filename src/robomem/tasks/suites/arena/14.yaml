format: 2
id: "14"
suite: arena
title: Cookies in a drawer, chocolate pudding above
category: occlusion
version: 1
max_steps: 3000
fixtures:
  drawers: {kind: drawers, at: [-0.05, 0.35], facing: left}
  drainer: {kind: drainer, at: [-0.24, -0.44]}
items:
  cookies: [0.09, -0.2]
  chocolate pudding: [-0.07, -0.21]
  butter: [0.13, -0.34]
  milk: [0.0, -0.42]
  bbq sauce: [-0.26, -0.26]
hidden:
  drawer:
    - {lit: middle drawer, next: top drawer}
    - {lit: bottom drawer, next: middle drawer}
lamp: "{drawer.lit}"
instructions:
  - >-
    Open the drawer whose lamp is lit, put the cookies in it, and shut it. Then open the drawer
    just above it, put the chocolate pudding in that, and shut it.
  - >-
    Store the cookies in the lit drawer and close it. Store the chocolate pudding in the next
    drawer above that one and close it too.
  - >-
    A lamp marks one drawer. Shut the cookies away in it. After that, shut the chocolate pudding
    away one drawer higher.
plan:
  - open {drawer.lit}
  - pick cookies
  - place cookies in {drawer.lit}
  - close {drawer.lit}
  - open {drawer.next}
  - pick chocolate pudding
  - place chocolate pudding in {drawer.next}
  - close {drawer.next}
