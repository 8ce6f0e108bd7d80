format: 2
id: order
suite: endurance
title: In the order shown
category: sequence
version: 0
dials:
  delay: {default: 120, range: [10, 3600]}
  load: {default: 3, range: [1, 6]}
  distractors: {default: 4, range: [0, 12]}
time_limit: "{1.25 * delay + 48 * load + 90}"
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
    - {shown: left plate, other: right plate}
    - {shown: right plate, other: left plate}
hidden:
  order: {order: foods, count: "{load}"}
instructions:
  - Watch which foods are held over the {side.shown}, and in what order. Wait until you are asked.
  - Only what is shown over the {side.shown} counts. Remember its order, and wait for a request.
  - Foods will be held over the {side.shown}, one by one. Learn the sequence, and wait.
questions:
  - Now move those foods to the back cloth, in that order.
  - Lay them out on the back cloth now, in the order that they were shown.
  - It is time to repeat the sequence, by putting each of them on the back cloth.
plan:
  - spread: "{delay / 4}"
    steps:
      - each: food
        of: order
        steps: ["demonstrator shows {food} over {side.shown}"]
  - wait {delay} seconds
  - ask
  - each: food
    of: order
    steps: ["pick {food}", "place {food} on back cloth"]
distractors:
  per_minute: "{distractors}"
  acts: ["demonstrator shows {any foods} over {side.other}"]
