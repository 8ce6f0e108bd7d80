format: 2
id: shown
title: Fetch what was shown
script: shown.py:Shown
fixtures:
  plate: {kind: plate, at: [0.27, 0.0]}
  tray: {kind: tray, at: [-0.12, 0.36]}
items: {butter: [0.05, -0.2], cookies: [0.05, 0.2]}
instructions: [Watch what is held over the plate.]
questions: [Now put it in the tray.]
