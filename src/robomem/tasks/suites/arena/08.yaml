format: 2
id: "8"
suite: arena
title: Tomato sauce over chocolate pudding
category: counting
version: 1
max_steps: 3000
fixtures:
  frypan: {kind: frypan, at: [0.07, 0.24]}
  drainer: {kind: drainer, at: [-0.18, 0.42]}
items:
  chocolate pudding: [-0.12, -0.22]
  tomato sauce: [0.09, -0.25]
hidden:
  count: [once, twice, three times, four times]
instructions:
  - >-
    Put the chocolate pudding in the frypan. Pour the tomato sauce over the chocolate pudding
    exactly {count}, then put the tomato sauce in the drainer.
  - >-
    First move the chocolate pudding into the frypan. Take the tomato sauce and tip it over the
    chocolate pudding {count}, no more and no less. Leave it in the drainer.
  - >-
    The chocolate pudding goes in the frypan. Pour from the tomato sauce over the chocolate
    pudding precisely {count}, and finish by putting it away in the drainer.
plan:
  - pick chocolate pudding
  - place chocolate pudding in frypan
  - pick tomato sauce
  - pour tomato sauce over chocolate pudding {count}
  - place tomato sauce in drainer
