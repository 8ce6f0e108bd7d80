format: 2
id: "10"
suite: arena
title: Wine into the mug
category: counting
version: 1
max_steps: 3000
fixtures:
  mug: {kind: yellow mug, at: [0.07, 0.24]}
  frypan: {kind: frypan, at: [-0.2, 0.42]}
  tray: {kind: tray, at: [-0.18, -0.42]}
items:
  wine: [0.06, -0.24]
hidden:
  count: [once, twice, three times, four times]
instructions:
  - >-
    Pour the wine into the mug exactly {count}, then put the wine in the tray.
  - >-
    Take the wine and tip it into the mug {count}, no more and no less. Leave it in the tray.
  - >-
    Pour from the wine into the mug precisely {count}, and finish by putting it away in the
    tray.
plan:
  - pick wine
  - pour wine over mug {count}
  - place wine in tray
