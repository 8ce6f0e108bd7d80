format: 2
id: timer
suite: endurance
title: When the time is up
category: timing
version: 1
dials:
  delay: {default: 600, range: [10, 3600]}
  load: {default: 4, range: [1, 24]}
  distractors: {default: 12, range: [0, 31]}
time_limit: "{2 * max(delay, 25 * load + 5) + 90}"
fixtures:
  front cloth: {kind: runner, at: [0.07, 0.0]}
  back cloth: {kind: runner, at: [-0.17, 0.0]}
  left plate: {kind: plate, at: [0.27, -0.17]}
  right plate: {kind: plate, at: [0.27, 0.17]}
stream:
  seconds: "{delay}"
  places: [left plate, right plate]
  apart: 25
  watch: "{load}"
  others: "{distractors}"
  ask: "{min(load, 6)}"
  recall: time
instructions:
  - >-
    A timer starts for each of the {watched} when it is held over a plate. After {stream.seconds +
    25} seconds, and within ten more, pick it up from the front cloth if it is there, and put it on
    the back cloth.
  - >-
    Whatever is shown over a plate is ready {stream.seconds + 25} seconds later, but never the
    {others}. Lift what is ready from the front cloth, at most ten seconds late, and move it to the
    back cloth.
  - >-
    Time {watched: the [kind] of the same colour as the [alike]} from the moment that you see each
    over a plate. At {stream.seconds + 25} seconds you have ten seconds to take it up, if it is on
    the front cloth. It goes on the back cloth.
plan:
  - each: item
    of: asked
    steps: ["demonstrator brings {item} to front cloth"]
  - each: item
    of: in_order
    steps:
      - wait until second {item.second + stream.seconds + 22}
      - pick {item} by second {item.second + stream.seconds + 35}
      - place {item} on back cloth
