format: 2
id: "21"
suite: arena
title: Butter and chocolate pudding in one microwave
category: occlusion
version: 1
max_steps: 3000
fixtures:
  left microwave: {kind: microwave, at: [-0.1, -0.38], facing: right}
  right microwave: {kind: microwave, at: [-0.1, 0.38], facing: left}
items:
  butter: [0.16, -0.075]
  chocolate pudding: [0.16, 0.075]
hidden:
  microwave: [left microwave, right microwave]
lamp: "{microwave}"
instructions:
  - >-
    Open the microwave whose lamp is lit, put the butter in it, and shut it. Then open the same
    microwave, put the chocolate pudding in it, and shut it.
  - >-
    Load the butter into the lit microwave and close its door. Reopen that one, add the
    chocolate pudding, and close it again.
  - >-
    A lamp marks one microwave. Shut the butter inside it. After that, shut the chocolate
    pudding inside the same one.
plan:
  - open {microwave}
  - pick butter
  - place butter in {microwave}
  - close {microwave}
  - open {microwave}
  - pick chocolate pudding
  - place chocolate pudding in {microwave}
  - close {microwave}
