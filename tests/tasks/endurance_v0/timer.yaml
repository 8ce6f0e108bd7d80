format: 2
id: timer
suite: endurance
title: When the time is up
category: timing
version: 0
dials:
  delay: {default: 120, range: [10, 3600]}
  load: {default: 3, range: [1, 6]}
  distractors: {default: 4, range: [0, 12]}
time_limit: "{1.5 * delay + 50 * load + 120}"
script: timer
fixtures:
  front cloth: {kind: runner, at: [0.07, 0.0]}
  back cloth: {kind: runner, at: [-0.17, 0.0]}
  left plate: {kind: plate, at: [0.27, -0.17]}
  right plate: {kind: plate, at: [0.27, 0.17]}
items:
  butter: front cloth
  cookies: front cloth
  popcorn: front cloth
  watermelon: front cloth
  carrot: front cloth
  cream cheese: front cloth
lists:
  foods: [butter, cookies, popcorn, watermelon, carrot, cream cheese]
cast:
  side:
    - {timed: left plate, other: right plate}
    - {timed: right plate, other: left plate}
hidden:
  started: {order: foods, count: "{load}"}
instructions:
  - >-
    A food's timer starts when it is held over the {side.timed}. After {seconds} seconds, and
    within ten more, pick it up and put it on the back cloth.
  - >-
    Whatever is shown over the {side.timed} is ready {seconds} seconds later. Lift it then, at most
    ten seconds late, and move it to the back cloth.
  - >-
    Time each food from the moment that you see it over the {side.timed}. At {seconds} seconds you
    have ten seconds to take it up. It goes on the back cloth.
distractors:
  per_minute: "{distractors}"
  acts: ["demonstrator shows {any foods} over {side.other}"]
