format: 2
id: dust
suite: memer
title: Dust & Replace
category: sequence
version: 1
max_steps: 3500
script: dust
fixtures:
  bottom shelf: {kind: low shelf, at: [0.16, -0.16]}
  top shelf: {kind: high shelf, at: [0.16, 0.16]}
  board: {kind: board, at: [-0.12, -0.33]}
  mat: {kind: mat, at: [-0.12, 0.33]}
items:
  butter: away
  cookies: away
  cream cheese: away
  popcorn: away
  duster: mat
hidden:
  shelf:
    - {first: bottom shelf, second: top shelf}
    - {first: top shelf, second: bottom shelf}
instructions:
  - >-
    Clear both shelves onto the board, dust each shelf once, return the duster to its mat, and put
    each item back where it was.
  - >-
    Move what is on the shelves to the board. Give each shelf one dusting and leave the duster on
    the mat. Then restore both items to their own shelves.
  - >-
    Dust the two shelves, once each, with their items set aside on the board. Put the duster back
    on its mat, and then each item on the shelf that it came from.
