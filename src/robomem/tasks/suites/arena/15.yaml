format: 2
id: "15"
suite: arena
title: Milk over butter
category: counting
version: 1
max_steps: 3000
fixtures:
  frypan: {kind: frypan, at: [0.07, 0.24]}
  tray: {kind: tray, at: [-0.18, -0.42]}
items:
  butter: [0.12, -0.2]
  milk: [-0.09, -0.22]
hidden:
  count: [once, twice, three times, four times]
instructions:
  - >-
    Put the butter in the frypan. Pour the milk over the butter exactly {count}, then put the
    milk in the tray.
  - >-
    First move the butter into the frypan. Take the milk and tip it over the butter {count}, no
    more and no less. Leave it in the tray.
  - >-
    The butter goes in the frypan. Pour from the milk over the butter precisely {count}, and
    finish by putting it away in the tray.
plan:
  - pick butter
  - place butter in frypan
  - pick milk
  - pour milk over butter {count}
  - place milk in tray
