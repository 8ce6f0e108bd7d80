format: 2
id: "23"
suite: arena
title: Cream cheese and popcorn in one microwave
category: occlusion
version: 1
max_steps: 3000
fixtures:
  left microwave: {kind: microwave, at: [-0.1, -0.38], facing: right}
  right microwave: {kind: microwave, at: [-0.1, 0.38], facing: left}
items:
  cream cheese: [0.16, -0.075]
  popcorn: [0.16, 0.075]
hidden:
  microwave: [left microwave, right microwave]
lamp: "{microwave}"
instructions:
  - >-
    Open the microwave whose lamp is lit, put the cream cheese in it, and shut it. Then open the
    same microwave, put the popcorn in it, and shut it.
  - >-
    Load the cream cheese into the lit microwave and close its door. Reopen that one, add the
    popcorn, and close it again.
  - >-
    A lamp marks one microwave. Shut the cream cheese inside it. After that, shut the popcorn
    inside the same one.
plan:
  - open {microwave}
  - pick cream cheese
  - place cream cheese in {microwave}
  - close {microwave}
  - open {microwave}
  - pick popcorn
  - place popcorn in {microwave}
  - close {microwave}
