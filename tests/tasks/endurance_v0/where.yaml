format: 2
id: where
suite: endurance
title: Where it was put
category: occlusion
version: 0
dials:
  delay: {default: 120, range: [10, 3600]}
  load: {default: 3, range: [1, 6]}
  distractors: {default: 4, range: [0, 12]}
time_limit: "{1.25 * delay + 8 * load + 90}"
script: where
fixtures:
  first box: {kind: box, at: [0.17, -0.285]}
  second box: {kind: box, at: [0.17, -0.095]}
  third box: {kind: box, at: [0.17, 0.095]}
  fourth box: {kind: box, at: [0.17, 0.285]}
  tray: {kind: tray, at: [-0.14, 0.36]}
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
  boxes: [first box, second box, third box, fourth box]
cast:
  watched: {subset: foods, count: "{load}"}
instructions:
  - Watch the {watched} being put into boxes, and wait until you are asked for something.
  - Things will be put away in boxes. Keep track of the {watched}, and wait for a request.
  - Remember where to find the {watched}. Nothing else matters. Wait until you are asked.
questions:
  - Now fetch the {wanted} from its box, and put it in the tray.
  - The {wanted} is wanted now. Take it out of its box and leave it in the tray.
  - It is time to move the {wanted} from the box that holds it to the tray.
distractors:
  per_minute: "{distractors}"
  acts: ["demonstrator puts {any watched.rest} in {any boxes}"]
