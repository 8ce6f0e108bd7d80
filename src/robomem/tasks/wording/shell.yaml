# Model-written.
tasks:
  "shell": {}
training:
  - >-
    Keep track of the ruby while the cups are swapped. Put its cup on the mat, and the ruby in the
    tray.
  - >-
    Please watch the shuffle, move the cup with the ruby under it to the mat, and place the ruby in
    the tray.
  - >-
    Remember which cup hides the ruby. After the swaps, set that cup on the mat and drop the ruby in
    the tray.
  - >-
    Can you follow the cups, lift the one over the ruby onto the mat, and then put the ruby in the
    tray?
  - I want the ruby in the tray. Watch where it goes, and first move its cup to the mat.
  - >-
    First watch the cups move. Next put the cup that covers the ruby on the mat. Last, put the ruby
    in the tray.
  - follow the ruby, put its cup on the mat, put the ruby in the tray.
  - Once the shuffling stops, take the cup that is on the ruby to the mat, and the ruby to the tray.
  - >-
    One cup has a ruby under it. When the hands have swapped the cups, place that one on the mat and
    leave the ruby in the tray.
  - >-
    Play the shell game: find the ruby's cup after the swaps, put it on the mat, and move the ruby
    to the tray.
  - >-
    See which cup the ruby is under and follow it. That cup goes on the mat, and then the ruby goes
    in the tray.
  - >-
    Start by watching the three cups. Pick up only the one hiding the ruby and set it on the mat.
    Finish with the ruby in the tray.
  - >-
    Wait for the swaps to end, uncover the ruby by moving its cup to the mat, and store the ruby in
    the tray.
  - >-
    Do not lose the ruby as the cups change places. Carry its cup to the mat, then carry the ruby to
    the tray.
  - Put the ruby in the tray, but first watch the shuffle and put the cup that covers it on the mat.
  - >-
    The cups will be mixed up. Grab the one with the ruby, leave it on the mat, and grab the ruby
    for the tray.
test:
  - >-
    Observe the switching, relocate whichever cup conceals the gem to the mat, and deposit the gem
    in the tray.
  - >-
    Would you mind tracking the jewel, parking its cup on the mat, and popping the jewel into the
    tray?
  - >-
    Having traced the ruby through every exchange, shift its cover onto the mat and stow the stone
    in the tray.
  - >-
    Step 1: track the ruby. Step 2: its cup to the mat. Step 3: ruby to the tray.
  - >-
    Let's see whether you can be fooled: after the switching, the ruby's cup belongs on the mat and
    the ruby itself in the tray.
  - >-
    Your job is to get the cup concealing the ruby onto the mat, and subsequently the ruby into the
    tray.
  - Into the tray goes the red gem, as soon as the cup that ends up concealing it is on the mat.
  - >-
    Eyes on the gem! Wherever it winds up, transfer that cup to the mat and deliver the gem to the
    tray.
  - >-
    Ignore the two empty cups. The remaining one, once rearranged, goes to the mat, and what it
    concealed goes to the tray.
  - >-
    Before retrieving the ruby for the tray, work out where the exchanges left it and clear its cup
    off to the mat.
