format: 1
id: swap
title: Butter to the other plate
category: transferring
fixtures:
  left plate: {kind: plate, at: [0.0, -0.27]}
  right plate: {kind: plate, at: [0.0, 0.27]}
items:
  butter: "{move.from}"
hidden:
  move:
    - {from: left plate, to: right plate}
    - {from: right plate, to: left plate}
instructions:
  - Move the butter from the plate that it starts on to the other plate.
plan:
  - pick butter
  - place butter on {move.to}
