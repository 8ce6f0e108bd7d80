format: 2
id: order
suite: endurance
title: In the order shown
category: sequence
version: 1
dials:
  delay: {default: 600, range: [10, 3600]}
  load: {default: 4, range: [1, 24]}
  distractors: {default: 31, range: [0, 31]}
time_limit: "{delay + 4 * load + 300}"
fixtures:
  front cloth: {kind: runner, at: [0.07, 0.0]}
  back cloth: {kind: runner, at: [-0.17, 0.0]}
  left plate: {kind: plate, at: [0.27, -0.17]}
  right plate: {kind: plate, at: [0.27, 0.17]}
stream:
  seconds: "{delay}"
  places: [left plate, right plate]
  watch: "{max(load, 2)}"
  others: "{distractors}"
  ask: "{min(max(load, 2), 6)}"
  recall: order
instructions:
  - Watch in what order the {watched} are held over the plates. Wait until you are asked.
  - >-
    Things will be held over the plates. Remember the order of all that are not among the {others},
    and wait for a request.
  - >-
    Learn the sequence in which the hand shows {watched: the [kind] of the same colour as the
    [alike]}, and wait.
questions:
  - Now move the things on the front cloth to the back cloth, in that order.
  - Lay them out on the back cloth now, in the order that they were shown.
  - It is time to repeat the sequence, by putting each of them on the back cloth.
plan:
  - each: item
    of: asked
    steps: ["demonstrator brings {item} to front cloth"]
  - ask
  - each: item
    of: in_order
    steps: ["pick {item}", "place {item} on back cloth"]
