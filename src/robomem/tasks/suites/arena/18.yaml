format: 2
id: "18"
suite: arena
title: Chocolate pudding and butter between cabinets
category: transferring
version: 1
max_steps: 2000
fixtures:
  left cabinet: {kind: cabinet, at: [0.0, -0.27]}
  right cabinet: {kind: cabinet, at: [0.0, 0.27]}
  plate: {kind: plate, at: [-0.32, 0.42]}
items:
  chocolate pudding: "{pudding.from}"
  butter: "{butter.from}"
  ketchup: [-0.3, -0.4]
hidden:
  pudding:
    - {from: left cabinet, to: right cabinet}
    - {from: right cabinet, to: left cabinet}
  butter:
    - {from: left cabinet, to: right cabinet}
    - {from: right cabinet, to: left cabinet}
instructions:
  - >-
    Move the chocolate pudding, then the butter, each from the cabinet that it starts on to the
    other cabinet.
  - >-
    Each item must change cabinets once. Carry the chocolate pudding, then the butter.
  - >-
    Take the chocolate pudding, then the butter, and set each down on the cabinet opposite its
    own.
plan:
  - pick chocolate pudding
  - place chocolate pudding on {pudding.to}
  - pick butter
  - place butter on {butter.to}
