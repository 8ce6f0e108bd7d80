format: 2
id: latest
suite: endurance
title: Where it is now
category: updating
version: 0
dials:
  delay: {default: 120, range: [10, 3600]}
  load: {default: 3, range: [1, 6]}
  distractors: {default: 4, range: [0, 12]}
time_limit: "{1.25 * delay + 40 * load + 90}"
script: latest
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
  - Follow the {watched} from box to box, and wait until you are asked for something.
  - Things will be moved between the boxes. Keep track of the {watched}, and wait for a request.
  - Always know where to find the {watched}. Nothing else matters. Wait until you are asked.
questions:
  - Now fetch the {wanted} from its box, and put it in the tray.
  - The {wanted} is wanted now. Take it out of its box and leave it in the tray.
  - It is time to move the {wanted} from the box that holds it to the tray.
distractors:
  per_minute: "{distractors}"
  acts: ["demonstrator transfers {any watched.rest} to {any boxes}"]
