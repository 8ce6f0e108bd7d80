format: 2
id: leave-one-out
title: Pack all but one
category: sequence
fixtures:
  left basket: {kind: basket, at: [-0.23, -0.3]}
  middle basket: {kind: basket, at: [-0.23, 0.0]}
  right basket: {kind: basket, at: [-0.23, 0.3]}
items: {butter: [0.12, -0.22], cookies: [0.12, 0.0], popcorn: [0.12, 0.22]}
cast:
  snack: [{left: cookies, packed: popcorn}, {left: popcorn, packed: cookies}]
hidden:
  basket: [left basket, middle basket, right basket]
lamp: "{basket}"
instructions:
  - Do not touch the {snack.left}. The butter goes in the lit basket, and then the {snack.packed} too.
plan:
  - pick butter
  - place butter in {basket}
  - pick {snack.packed}
  - place {snack.packed} in {basket}
