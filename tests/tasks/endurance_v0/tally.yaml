format: 2
id: tally
suite: endurance
title: Count the signals
category: counting
version: 0
dials:
  delay: {default: 120, range: [10, 3600]}
  load: {default: 3, range: [1, 6]}
  distractors: {default: 4, range: [0, 12]}
time_limit: "{1.25 * delay + 40 * load + 90}"
fixtures:
  left mug: {kind: measuring mug, at: [0.1, -0.2]}
  middle mug: {kind: measuring mug, at: [0.1, 0.0]}
  right mug: {kind: measuring mug, at: [0.1, 0.2]}
  tray: {kind: tray, at: [-0.16, 0.4]}
items:
  milk: [-0.12, -0.32]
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
  mugs: [left mug, middle mug, right mug]
cast:
  signal: {subset: foods, count: 1}
hidden:
  mug: [left mug, middle mug, right mug]
  count: {between: [1, "{load}"]}
instructions:
  - Count how often the hand holds the {signal} over a mug, and wait until you are told to pour.
  - Each time that you see the {signal} over a mug, one pour is ordered. Wait for the word to serve.
  - Keep a tally of the {signal} over the mugs. Nothing else counts. Wait until you are asked.
questions:
  - Now pour the milk into that mug that many times, and put the milk in the tray.
  - Serve now. Give that mug one pour of milk for each, then leave the milk in the tray.
  - It is time to pour milk into the same mug, as often as you counted. The milk ends in the tray.
plan:
  - spread: "{max(delay / 4, 8 * load + 8)}"
    steps:
      - repeat: "{count}"
        steps: ["demonstrator shows {signal} over {mug}"]
  - wait {delay} seconds
  - ask
  - pick milk
  - pour milk over {mug} {count} times
  - place milk in tray
distractors:
  per_minute: "{distractors}"
  acts: ["demonstrator shows {any signal.rest} over {any mugs}"]
