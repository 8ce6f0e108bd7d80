format: 1
id: brief
title: Butter across
category: transferring
max_steps: 6
fixtures:
  left plate: {kind: plate, at: [0.0, -0.12]}
  right plate: {kind: plate, at: [0.0, 0.12]}
items:
  butter: "{move.from}"
hidden:
  move:
    - {from: left plate, to: right plate}
    - {from: right plate, to: left plate}
instructions:
  - Move the butter to the other plate.
plan:
  - pick butter
  - place butter on {move.to}
