format: 2
id: where
suite: endurance
title: Where it was put
category: occlusion
version: 1
dials:
  delay: {default: 600, range: [10, 3600]}
  load: {default: 4, range: [1, 24]}
  distractors: {default: 31, range: [0, 31]}
time_limit: "{delay + 4 * load + 180}"
fixtures:
  first box: {kind: box, at: [0.17, -0.285]}
  second box: {kind: box, at: [0.17, -0.095]}
  third box: {kind: box, at: [0.17, 0.095]}
  fourth box: {kind: box, at: [0.17, 0.285]}
  tray: {kind: tray, at: [-0.14, 0.36]}
stream:
  seconds: "{delay}"
  act: puts
  places: [first box, second box, third box, fourth box]
  watch: "{load}"
  others: "{distractors}"
  ask: "{min(load, 3)}"
  recall: place
instructions:
  - Watch the {watched} being put into boxes, and wait until you are asked for something.
  - >-
    Things will be put away in boxes. Keep track of all that are not among the {others}, and wait
    for a request.
  - >-
    Remember where to find {watched: the [kind] of the same colour as the [alike]}. Nothing else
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
