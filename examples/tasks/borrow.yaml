format: 2
id: borrow
title: Set something aside, and put it back
category: transferring
park: true
fixtures:
  left mat: {kind: mat, at: [0.0, -0.4]}
  middle mat: {kind: mat, at: [0.0, -0.26]}
  right mat: {kind: mat, at: [0.0, -0.12]}
  plate: {kind: plate, at: [0.1, 0.15]}
  tray: {kind: tray, at: [-0.12, 0.38]}
items: {cream cheese: "{home}", cookies: [-0.17, 0.05]}
hidden:
  home: [left mat, middle mat, right mat]
instructions:
  - >-
    Move the cream cheese to the plate so that it is out of the way. Put the cookies in the tray.
    Then put the cream cheese back where you found it.
plan:
  - pick cream cheese
  - place cream cheese on plate
  - pick cookies
  - place cookies in tray
  - pick cream cheese
  - place cream cheese on {home}
