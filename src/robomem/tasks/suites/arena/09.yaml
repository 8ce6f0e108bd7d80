format: 2
id: "9"
suite: arena
title: Tomato sauce over butter
category: counting
version: 1
max_steps: 3000
fixtures:
  frypan: {kind: frypan, at: [0.07, 0.24]}
  drainer: {kind: drainer, at: [-0.18, 0.42]}
items:
  butter: [0.11, -0.2]
  tomato sauce: [-0.14, -0.27]
hidden:
  count: [once, twice, three times, four times]
instructions:
  - >-
    Put the butter in the frypan. Pour the tomato sauce over the butter exactly {count}, then
    put the tomato sauce in the drainer.
  - >-
    First move the butter into the frypan. Take the tomato sauce and tip it over the butter
    {count}, no more and no less. Leave it in the drainer.
  - >-
    The butter goes in the frypan. Pour from the tomato sauce over the butter precisely {count},
    and finish by putting it away in the drainer.
plan:
  - pick butter
  - place butter in frypan
  - pick tomato sauce
  - pour tomato sauce over butter {count}
  - place tomato sauce in drainer
