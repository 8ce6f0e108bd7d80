# For labelling.py. The foods lie on any mat and are moved in any order, so only the pictures tell
# which subtask is under way.
format: 2
id: any-order
title: Three foods in any order
category: sequence
max_steps: 2000
fixtures:
  left mat: {kind: mat, at: [0.07, -0.14]}
  middle mat: {kind: mat, at: [0.07, 0.0]}
  right mat: {kind: mat, at: [0.07, 0.14]}
  back cloth: {kind: runner, at: [-0.17, 0.0]}
items:
  butter: "{mats.first}"
  cookies: "{mats.second}"
  cream cheese: "{mats.third}"
cast:
  mats:
    - {first: left mat, second: middle mat, third: right mat}
    - {first: right mat, second: left mat, third: middle mat}
    - {first: middle mat, second: right mat, third: left mat}
lists:
  foods: [butter, cookies, cream cheese]
hidden:
  order: {order: foods}
instructions:
  - Move the foods to the back cloth, in any order.
plan:
  - each: food
    of: order
    steps: ["pick {food}", "place {food} on back cloth"]
