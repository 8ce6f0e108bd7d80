format: 2
id: latest
suite: endurance
title: Where it is now
category: updating
version: 1
dials:
  delay: {default: 600, range: [10, 3600]}
  load: {default: 4, range: [1, 24]}
  distractors: {default: 31, range: [0, 31]}
time_limit: "{delay + 16 * load + 180}"
fixtures:
  first box: {kind: box, at: [0.17, -0.285]}
  second box: {kind: box, at: [0.17, -0.095]}
  third box: {kind: box, at: [0.17, 0.095]}
  fourth box: {kind: box, at: [0.17, 0.285]}
  tray: {kind: tray, at: [-0.14, 0.36]}
stream:
  seconds: "{delay}"
  act: transfers
  places: [first box, second box, third box, fourth box]
  times: [2, 4]
  watch: "{load}"
  others: "{distractors}"
  ask: "{min(load, 3)}"
  recall: place
instructions:
  - Follow the {watched} from box to box, and wait until you are asked for something.
  - >-
    Things will be moved between the boxes. Keep track of all that are not among the {others}, and
    wait for a request.
  - >-
    Always know where to find {watched: the [kind] of the same colour as the [alike]}. Nothing else
    matters. Wait until you are asked.
questions:
  - Now fetch the {wanted} from its box, and put it in the tray.
  - The {wanted} is wanted now. Take it out of its box and leave it in the tray.
  - It is time to move the {wanted} from the box that holds it to the tray.
plan:
  - each: item
    of: asked
    steps:
      - ask for {item}
      - pick {item} from {item.place}
      - place {item} in tray
      - demonstrator removes {item}
