format: 2
id: "6"
suite: arena
title: Tomato sauce over the cookies
category: counting
version: 1
max_steps: 3000
fixtures:
  drainer: {kind: drainer, at: [-0.18, 0.42]}
items:
  tomato sauce: [0.02, -0.25]
  cookies: [0.1, 0.24]
hidden:
  count: [once, twice, three times, four times]
instructions:
  - >-
    Pour the tomato sauce over the cookies exactly {count}, then put the tomato sauce in the
    drainer.
  - >-
    Take the tomato sauce and tip it over the cookies {count}, no more and no less. Leave it in
    the drainer.
  - >-
    Pour from the tomato sauce over the cookies precisely {count}, and finish by putting it away
    in the drainer.
plan:
  - pick tomato sauce
  - pour tomato sauce over cookies {count}
  - place tomato sauce in drainer
