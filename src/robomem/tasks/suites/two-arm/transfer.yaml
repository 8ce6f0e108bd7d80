format: 2
id: transfer
suite: two-arm
title: Transfer objects
category: transferring
version: 1
max_steps: 1500
arms: 2
fixed_arms: true
fixtures:
  left plate: {kind: plate, at: [0.02, -0.13]}
  right plate: {kind: plate, at: [0.02, 0.13]}
items:
  watermelon: "{watermelon.from}"
  carrot: "{carrot.from}"
hidden:
  watermelon:
    - {from: left plate, to: right plate}
    - {from: right plate, to: left plate}
  carrot:
    - {from: left plate, to: right plate}
    - {from: right plate, to: left plate}
instructions:
  - Move the watermelon to the other plate, and then do the same with the carrot.
  - Carry first the watermelon and then the carrot to the plate that it did not start on.
  - The watermelon and the carrot each change plates once. The watermelon goes first.
plan:
  - pick watermelon with left arm
  - place watermelon on {watermelon.to}
  - pick carrot with right arm
  - place carrot on {carrot.to}
