format: 2
id: errand
suite: endurance
title: An errand among chores
category: prospective
version: 1
dials:
  delay: {default: 600, range: [10, 3600]}
  load: {default: 4, range: [1, 24]}
  distractors: {default: 31, range: [0, 31]}
time_limit: "{1.25 * delay + 4 * load + 240}"
script: deliveries
fixtures:
  left mat: {kind: mat, at: [0.16, -0.3]}
  middle mat: {kind: mat, at: [0.16, -0.11]}
  right mat: {kind: mat, at: [0.16, 0.08]}
  tray: {kind: tray, at: [0.11, 0.3]}
  counter: {kind: cabinet, at: [-0.17, -0.33]}
stream:
  seconds: "{delay / 2}"
  places: [left mat, middle mat, right mat, tray]
  watch: "{load}"
  others: "{distractors}"
  ask: "{min(load, 3)}"
  recall: place
instructions:
  - >-
    Move whatever arrives on the counter to the tray. But if it is among the {watched}, put it on
    the mat or tray that it was once held over.
  - >-
    A thing is reserved for the mat or tray that it is held over, unless it is among the {others}.
    As things arrive on the counter, take reserved ones to their places and all others to the tray.
  - >-
    Keep the counter clear. Deliver {watched: the [kind] of the same colour as the [alike]} to the
    mat or tray over which each was shown, and everything else to the tray.
