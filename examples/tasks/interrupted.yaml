format: 2
id: interrupted
title: Fill a drawer, with a drink in between
category: occlusion
max_steps: 4000
fixtures:
  drawers: {kind: drawers, at: [-0.05, 0.35], facing: left}
  mug: {kind: red mug, at: [0.12, -0.36]}
  drainer: {kind: drainer, at: [-0.24, -0.44]}
items: {butter: [0.09, -0.18], popcorn: [-0.07, -0.19], milk: [-0.04, -0.38]}
hidden:
  drawer: [top drawer, middle drawer, bottom drawer]
lamp: "{drawer}"
instructions:
  - >-
    Put the butter away in the drawer with the light on, and close it. Pour milk into the mug once,
    and stand the carton in the drainer. Then put the popcorn away with the butter.
plan:
  - open {drawer}
  - pick butter
  - place butter in {drawer}
  - close {drawer}
  - pick milk
  - pour milk over mug once
  - place milk in drainer
  - open {drawer}
  - pick popcorn
  - place popcorn in {drawer}
  - close {drawer}
