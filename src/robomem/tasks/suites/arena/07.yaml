format: 2
id: "7"
suite: arena
title: Tomato sauce into the frypan
category: counting
version: 1
max_steps: 3000
fixtures:
  frypan: {kind: frypan, at: [0.07, 0.24]}
  drainer: {kind: drainer, at: [-0.18, 0.42]}
items:
  tomato sauce: [0.02, -0.25]
hidden:
  count: [once, twice, three times, four times]
instructions:
  - >-
    Pour the tomato sauce into the frypan exactly {count}, then put the tomato sauce in the
    drainer.
  - >-
    Take the tomato sauce and tip it into the frypan {count}, no more and no less. Leave it in
    the drainer.
  - >-
    Pour from the tomato sauce into the frypan precisely {count}, and finish by putting it away
    in the drainer.
plan:
  - pick tomato sauce
  - pour tomato sauce over frypan {count}
  - place tomato sauce in drainer
