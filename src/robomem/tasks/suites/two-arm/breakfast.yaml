format: 2
id: breakfast
suite: two-arm
title: Make breakfast as shown
category: sequence
version: 1
max_steps: 4000
arms: 2
fixtures:
  board: {kind: board, at: [0.08, 0.0]}
  bread mat: {kind: mat, at: [0.16, -0.25]}
  butter mat: {kind: mat, at: [0.1, -0.39]}
  cookie mat: {kind: mat, at: [0.16, 0.25]}
  cheese mat: {kind: mat, at: [0.1, 0.39]}
items:
  bread: bread mat
  butter: butter mat
  cookies: cookie mat
  cream cheese: cheese mat
hidden:
  order:
    - {first: bread, second: butter, third: cookies, last: cream cheese}
    - {first: bread, second: butter, third: cream cheese, last: cookies}
    - {first: bread, second: cookies, third: butter, last: cream cheese}
    - {first: bread, second: cookies, third: cream cheese, last: butter}
    - {first: bread, second: cream cheese, third: butter, last: cookies}
    - {first: bread, second: cream cheese, third: cookies, last: butter}
    - {first: butter, second: bread, third: cookies, last: cream cheese}
    - {first: butter, second: bread, third: cream cheese, last: cookies}
    - {first: butter, second: cookies, third: bread, last: cream cheese}
    - {first: butter, second: cookies, third: cream cheese, last: bread}
    - {first: butter, second: cream cheese, third: bread, last: cookies}
    - {first: butter, second: cream cheese, third: cookies, last: bread}
    - {first: cookies, second: bread, third: butter, last: cream cheese}
    - {first: cookies, second: bread, third: cream cheese, last: butter}
    - {first: cookies, second: butter, third: bread, last: cream cheese}
    - {first: cookies, second: butter, third: cream cheese, last: bread}
    - {first: cookies, second: cream cheese, third: bread, last: butter}
    - {first: cookies, second: cream cheese, third: butter, last: bread}
    - {first: cream cheese, second: bread, third: butter, last: cookies}
    - {first: cream cheese, second: bread, third: cookies, last: butter}
    - {first: cream cheese, second: butter, third: bread, last: cookies}
    - {first: cream cheese, second: butter, third: cookies, last: bread}
    - {first: cream cheese, second: cookies, third: bread, last: butter}
    - {first: cream cheese, second: cookies, third: butter, last: bread}
instructions:
  - Watch breakfast being laid on the board, then lay it yourself in the same order.
  - Put the four foods on the board, in the order that you are about to be shown.
  - Once the demonstration is over and cleared away, repeat it item by item.
plan:
  - demonstrator moves {order.first} to board
  - demonstrator moves {order.second} to board
  - demonstrator moves {order.third} to board
  - demonstrator moves {order.last} to board
  - demonstrator returns bread to bread mat
  - demonstrator returns butter to butter mat
  - demonstrator returns cookies to cookie mat
  - demonstrator returns cream cheese to cheese mat
  - pick {order.first}
  - place {order.first} on board
  - pick {order.second}
  - place {order.second} on board
  - pick {order.third}
  - place {order.third} on board
  - pick {order.last}
  - place {order.last} on board
