format: 2
id: "25"
suite: arena
title: Butter and cream cheese between plates
category: transferring
version: 1
max_steps: 2000
fixtures:
  left plate: {kind: plate, at: [0.0, -0.27]}
  right plate: {kind: plate, at: [0.0, 0.27]}
items:
  butter: "{butter.from}"
  cream cheese: "{cheese.from}"
hidden:
  butter:
    - {from: left plate, to: right plate}
    - {from: right plate, to: left plate}
  cheese:
    - {from: left plate, to: right plate}
    - {from: right plate, to: left plate}
instructions:
  - >-
    Move the butter, then the cream cheese, each from the plate that it starts on to the other
    plate.
  - >-
    Each item must change plates once. Carry the butter, then the cream cheese.
  - >-
    Take the butter, then the cream cheese, and set each down on the plate opposite its own.
plan:
  - pick butter
  - place butter on {butter.to}
  - pick cream cheese
  - place cream cheese on {cheese.to}
