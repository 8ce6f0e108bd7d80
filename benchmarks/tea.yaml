format: 2
id: tea
title: A tin of tea, and then butter, in one drawer
category: occlusion
max_steps: 3000
objects:
  tea: {shape: can, size: [0.05, 0.05, 0.06], colour: teal, label: GREEN TEA}
fixtures:
  drawers: {kind: drawers, at: [-0.05, 0.35], facing: left}
items:
  tea: [0.13, -0.34]
  butter: [-0.07, -0.21]
  cookies: [0.09, -0.2]
hidden:
  drawer: [top drawer, middle drawer, bottom drawer]
lamp: "{drawer}"
instructions:
  - Stow the tea in the drawer with the lamp and shut it. The butter belongs in there too.
plan:
  - open {drawer}
  - pick tea
  - place tea in {drawer}
  - close {drawer}
  - open {drawer}
  - pick butter
  - place butter in {drawer}
  - close {drawer}
