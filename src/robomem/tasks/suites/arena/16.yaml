format: 2
id: "16"
suite: arena
title: Milk into the red mug
category: counting
version: 1
max_steps: 3000
fixtures:
  red mug: {kind: red mug, at: [0.08, 0.23]}
  drainer: {kind: drainer, at: [-0.18, 0.42]}
items:
  milk: [-0.02, -0.25]
hidden:
  count: [once, twice, three times, four times]
instructions:
  - >-
    Pour the milk into the red mug exactly {count}, then put the milk in the drainer.
  - >-
    Take the milk and tip it into the red mug {count}, no more and no less. Leave it in the
    drainer.
  - >-
    Pour from the milk into the red mug precisely {count}, and finish by putting it away in the
    drainer.
plan:
  - pick milk
  - pour milk over red mug {count}
  - place milk in drainer
