format: 2
id: scoops
suite: memer
title: Counting Scoops
category: counting
version: 1
max_steps: 4000
script: scoops
fixtures:
  peanuts: {kind: peanut jar, at: [0.03, -0.3]}
  jelly beans: {kind: jelly bean jar, at: [0.03, 0.3]}
  green bowl: {kind: green bowl, at: [0.17, -0.11]}
  blue bowl: {kind: blue bowl, at: [0.17, 0.11]}
  mat: {kind: mat, at: [-0.17, 0.28]}
items:
  scoop: mat
hidden:
  peanuts: [one scoop, two scoops, three scoops]
  jelly beans: [one scoop, two scoops, three scoops]
  bowl:
    - {peanuts: green bowl, jelly beans: blue bowl}
    - {peanuts: blue bowl, jelly beans: green bowl}
  empty dips: [none, "1", "2", "3", "2 4"]
instructions:
  - >-
    Put {peanuts} of peanuts in the {bowl.peanuts}, and {jelly beans} of jelly beans in the
    {bowl.jelly beans}.
  - >-
    The {bowl.peanuts} needs {peanuts} of peanuts. The {bowl.jelly beans} needs {jelly beans} of
    jelly beans.
  - >-
    Serve exactly {peanuts} of peanuts into the {bowl.peanuts}, then {jelly beans} of jelly beans
    into the {bowl.jelly beans}.
