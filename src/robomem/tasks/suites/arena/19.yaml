format: 2
id: "19"
suite: arena
title: Tomato sauce, milk and orange juice between cabinets
category: transferring
version: 1
max_steps: 2000
fixtures:
  left cabinet: {kind: cabinet, at: [0.0, -0.27]}
  right cabinet: {kind: cabinet, at: [0.0, 0.27]}
  plate: {kind: plate, at: [-0.32, 0.42]}
items:
  tomato sauce: "{sauce.from}"
  milk: "{milk.from}"
  orange juice: "{juice.from}"
hidden:
  sauce:
    - {from: left cabinet, to: right cabinet}
    - {from: right cabinet, to: left cabinet}
  milk:
    - {from: left cabinet, to: right cabinet}
    - {from: right cabinet, to: left cabinet}
  juice:
    - {from: left cabinet, to: right cabinet}
    - {from: right cabinet, to: left cabinet}
instructions:
  - >-
    Move the tomato sauce, then the milk, then the orange juice, each from the cabinet that it
    starts on to the other cabinet.
  - >-
    Each item must change cabinets once. Carry the tomato sauce, then the milk, then the orange
    juice.
  - >-
    Take the tomato sauce, then the milk, then the orange juice, and set each down on the
    cabinet opposite its own.
plan:
  - pick tomato sauce
  - place tomato sauce on {sauce.to}
  - pick milk
  - place milk on {milk.to}
  - pick orange juice
  - place orange juice on {juice.to}
