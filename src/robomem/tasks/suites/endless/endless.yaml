format: 2
id: endless
suite: endless
title: One more order
category: capacity
version: 0
dials:
  top: {default: 100, range: [1, 120]}
time_limit: "{top * (top / 2 + 56) + 240}"
script: endless
park: true
fixtures:
  first mat: {kind: mat, at: [0.16, -0.285]}
  second mat: {kind: mat, at: [0.16, -0.095]}
  third mat: {kind: mat, at: [0.16, 0.095]}
  fourth mat: {kind: mat, at: [0.16, 0.285]}
  counter: {kind: cabinet, at: [-0.17, -0.33]}
items:
  butter: away
  cookies: away
  cream cheese: away
  popcorn: away
  chocolate pudding: away
  bread: away
  watermelon: away
  carrot: away
  yellow tin: away
  blue tin: away
  teal tin: away
  pink tin: away
  brown tin: away
  tan tin: away
  green tin: away
  orange tin: away
  yellow jar: away
  blue jar: away
  teal jar: away
  pink jar: away
  brown jar: away
  tan jar: away
  green jar: away
  orange jar: away
  yellow tub: away
  blue tub: away
  teal tub: away
  pink tub: away
  brown tub: away
  tan tub: away
  green tub: away
  orange tub: away
lists:
  mats: [first mat, second mat, third mat, fourth mat]
instructions:
  - >-
    Each thing that is held over a mat is an order. When a thing arrives on the counter, put it on
    the mat of its oldest open order.
  - >-
    Watch which mat each thing is held over. Take whatever comes to the counter to that mat. A
    showing counts once, and earlier ones come first.
  - >-
    Deliver every arrival on the counter to where it was shown, and to no other mat. If several of
    its showings are still unused, use the first.
