format: 2
id: errand
suite: endurance
title: An errand among chores
category: prospective
version: 0
dials:
  delay: {default: 120, range: [10, 3600]}
  load: {default: 3, range: [1, 6]}
  distractors: {default: 4, range: [0, 12]}
time_limit: "{1.5 * delay + 8 * load + 180}"
script: errand
fixtures:
  left mat: {kind: mat, at: [0.16, -0.22]}
  middle mat: {kind: mat, at: [0.16, 0.0]}
  right mat: {kind: mat, at: [0.16, 0.22]}
  counter: {kind: cabinet, at: [-0.17, -0.33]}
  tray: {kind: tray, at: [-0.12, 0.33]}
items:
  butter: away
  cookies: away
  cream cheese: away
  popcorn: away
  chocolate pudding: away
  bread: away
  watermelon: away
  carrot: away
lists:
  foods: [butter, cookies, cream cheese, popcorn, chocolate pudding, bread, watermelon, carrot]
cast:
  mats:
    - {first: left mat, second: middle mat, other: right mat}
    - {first: left mat, second: right mat, other: middle mat}
    - {first: middle mat, second: right mat, other: left mat}
hidden:
  noted: {order: foods, count: "{load}"}
instructions:
  - >-
    Move whatever arrives on the counter to the tray. But if it was once held over the {mats.first}
    or the {mats.second}, put it on that mat instead.
  - >-
    A food held over the {mats.first} or the {mats.second} is reserved for that mat. As foods
    arrive on the counter, take reserved ones to their mats and all others to the tray.
  - >-
    Keep the counter clear. Deliver what you were shown over the {mats.first} or the {mats.second}
    to where it was shown, and everything else to the tray.
distractors:
  per_minute: "{distractors}"
  acts: ["demonstrator shows {any foods} over {mats.other}"]
