format: 2
id: "22"
suite: arena
title: Tomato sauce over cookies, then the microwave
category: sequence
version: 1
max_steps: 3500
fixtures:
  microwave: {kind: microwave, at: [-0.1, 0.38], facing: left}
  left mat: {kind: mat, at: [-0.04, -0.44]}
  middle mat: {kind: mat, at: [-0.04, -0.31]}
  right mat: {kind: mat, at: [-0.04, -0.18]}
items:
  tomato sauce: "{mat}"
  cookies: [0.15, -0.15]
hidden:
  count: [once, twice, three times, four times]
  mat: [left mat, middle mat, right mat]
instructions:
  - >-
    Pour the tomato sauce over the cookies exactly {count}, and put it back on the mat that it
    came from. Then open the microwave, put the cookies in it, and shut it.
  - >-
    Take the tomato sauce and tip it over the cookies {count}, no more and no less. Return it to
    its own mat. Load the cookies into the microwave and close the door.
  - >-
    Pour from the tomato sauce over the cookies precisely {count}, then stand it where it stood
    before. Finish by shutting the cookies inside the microwave.
plan:
  - pick tomato sauce
  - pour tomato sauce over cookies {count}
  - place tomato sauce on {mat}
  - open microwave
  - pick cookies
  - place cookies in microwave
  - close microwave
