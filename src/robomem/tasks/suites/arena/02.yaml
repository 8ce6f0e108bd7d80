format: 2
id: "2"
suite: arena
title: Butter and popcorn in one basket
category: sequence
version: 1
max_steps: 1500
fixtures:
  left basket: {kind: basket, at: [-0.23, -0.3]}
  middle basket: {kind: basket, at: [-0.23, 0.0]}
  right basket: {kind: basket, at: [-0.23, 0.3]}
items:
  butter: [0.13, -0.17]
  popcorn: [0.13, 0.17]
hidden:
  basket: [left basket, middle basket, right basket]
lamp: "{basket}"
instructions:
  - >-
    Put the butter in the basket whose lamp is lit, then put the popcorn in the same basket.
  - >-
    One basket has its lamp on. Drop the butter into it, and after that the popcorn.
  - >-
    Pack the butter first and the popcorn second, both in the basket that is lit at the start.
plan:
  - pick butter
  - place butter in {basket}
  - pick popcorn
  - place popcorn in {basket}
