format: 2
id: pour
suite: two-arm
title: Pour twice
category: counting
version: 1
max_steps: 3000
arms: 2
fixtures:
  near mat: {kind: mat, at: [0.14, -0.36]}
  far mat: {kind: mat, at: [-0.1, -0.46]}
  coaster: {kind: mat, at: [0.12, 0.03]}
  tray: {kind: tray, at: [-0.14, 0.47]}
items:
  glass: "{mat}"
  wine: [0.13, 0.4]
hidden:
  mat: [near mat, far mat]
instructions:
  - >-
    Set the glass on the coaster and pour the wine into it twice. Put the wine in the tray, and the
    glass back on the mat that it came from.
  - >-
    Move the glass to the middle coaster, give it two pours of wine, and leave the wine in the
    tray. Then return the glass to its own mat.
  - >-
    Pour wine into the glass exactly twice, with the glass on the coaster. Afterwards the wine goes
    in the tray, and the glass goes where it started.
plan:
  - pick glass with left arm
  - place glass on coaster
  - pick wine with right arm
  - pour wine over glass twice
  - place wine in tray
  - pick glass with left arm
  - place glass on {mat}
