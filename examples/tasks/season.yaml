format: 2
id: season
title: Season a pan from two bottles
category: counting
max_steps: 3500
fixtures:
  frypan: {kind: frypan, at: [0.06, 0.2]}
  tray: {kind: tray, at: [-0.18, 0.38]}
items: {bbq sauce: [0.06, -0.14], wine: [-0.04, -0.32]}
hidden:
  sauce: [once, twice, three times]
  splash: [once, twice]
instructions:
  - >-
    I'd like bbq sauce poured over the frypan {sauce}, and then wine {splash}. Each bottle goes in
    the tray when you have finished with it.
plan:
  - pick bbq sauce
  - pour bbq sauce over frypan {sauce}
  - place bbq sauce in tray
  - pick wine
  - pour wine over frypan {splash}
  - place wine in tray
