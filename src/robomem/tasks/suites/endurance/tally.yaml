format: 2
id: tally
suite: endurance
title: Count the signals
category: counting
version: 1
dials:
  delay: {default: 600, range: [10, 3600]}
  load: {default: 2, range: [1, 24]}
  distractors: {default: 31, range: [0, 31]}
time_limit: "{delay + 16 * load + 240}"
fixtures:
  left mug: {kind: measuring mug, at: [0.1, -0.2]}
  middle mug: {kind: measuring mug, at: [0.1, 0.0]}
  right mug: {kind: measuring mug, at: [0.1, 0.2]}
  tray: {kind: tray, at: [-0.16, 0.4]}
items:
  milk: [-0.12, -0.32]
stream:
  seconds: "{delay}"
  places: [left mug, middle mug, right mug]
  times: [1, 4]
  watch: "{load}"
  others: "{distractors}"
  ask: "{min(load, 2)}"
  recall: count
instructions:
  - >-
    Count how often the hand holds each of the {watched} over its mug, and wait until you are told
    to pour.
  - >-
    Each time that you see a thing over a mug, one pour is ordered, but not for the {others}. Wait
    for the word to serve.
  - >-
    Keep a tally over the mugs for each of these: {watched: the [kind] of the same colour as the
    [alike]}. Nothing else counts. Wait until you are asked.
questions:
  - >-
    Now pour the milk into the mug of the {wanted} as many times as you saw it, and put the milk in
    the tray.
  - >-
    Serve the {wanted} now. Give its mug one pour of milk for each order, then leave the milk in the
    tray.
  - >-
    It is time to pour milk into the mug that the {wanted} was over, as often as you counted. The
    milk ends in the tray.
plan:
  - each: item
    of: asked
    steps:
      - ask for {item}
      - pick milk
      - pour milk over {item.place} {item.count} times
      - place milk in tray
