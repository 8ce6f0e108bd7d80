format: 2
id: "3"
suite: arena
title: Cream cheese and chocolate pudding in one basket
category: sequence
version: 1
max_steps: 1500
fixtures:
  left basket: {kind: basket, at: [-0.23, -0.3]}
  middle basket: {kind: basket, at: [-0.23, 0.0]}
  right basket: {kind: basket, at: [-0.23, 0.3]}
items:
  cream cheese: [0.13, -0.17]
  chocolate pudding: [0.13, 0.17]
hidden:
  basket: [left basket, middle basket, right basket]
lamp: "{basket}"
instructions:
  - >-
    Put the cream cheese in the basket whose lamp is lit, then put the chocolate pudding in the
    same basket.
  - >-
    One basket has its lamp on. Drop the cream cheese into it, and after that the chocolate
    pudding.
  - >-
    Pack the cream cheese first and the chocolate pudding second, both in the basket that is lit
    at the start.
plan:
  - pick cream cheese
  - place cream cheese in {basket}
  - pick chocolate pudding
  - place chocolate pudding in {basket}
