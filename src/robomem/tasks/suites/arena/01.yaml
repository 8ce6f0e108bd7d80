format: 2
id: "1"
suite: arena
title: Cookies and tomato sauce in one basket
category: sequence
version: 1
max_steps: 1500
fixtures:
  left basket: {kind: basket, at: [-0.23, -0.3]}
  middle basket: {kind: basket, at: [-0.23, 0.0]}
  right basket: {kind: basket, at: [-0.23, 0.3]}
items:
  cookies: [0.13, -0.17]
  tomato sauce: [0.13, 0.17]
hidden:
  basket: [left basket, middle basket, right basket]
lamp: "{basket}"
instructions:
  - >-
    Put the cookies in the basket whose lamp is lit, then put the tomato sauce in the same
    basket.
  - >-
    One basket has its lamp on. Drop the cookies into it, and after that the tomato sauce.
  - >-
    Pack the cookies first and the tomato sauce second, both in the basket that is lit at the
    start.
plan:
  - pick cookies
  - place cookies in {basket}
  - pick tomato sauce
  - place tomato sauce in {basket}
