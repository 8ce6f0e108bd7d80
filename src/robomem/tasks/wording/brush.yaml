# Model-written.
tasks:
  "brush": {}
training:
  - >-
    Put the brush on the mat and pick it up again. Brush the three dishes once each, always the
    leftmost unbrushed one, and put the brush in the tray.
  - >-
    Please hand the brush over by setting it on the mat. Brush every dish once, leftmost unbrushed
    first, then leave the brush in the tray.
  - >-
    Move the brush to the mat, then take it from there. Each time, brush the leftmost dish that you
    have not brushed. When all are done, it goes in the tray.
  - >-
    Can you pass the brush over on the mat, brush each dish once, always the leftmost still to do,
    and then place the brush in the tray?
  - >-
    I want each dish brushed once, always the leftmost one left to do. First hand the brush over on
    the mat, and at the end put it in the tray.
  - >-
    First set the brush on the mat and lift it again. Next brush the leftmost unbrushed dish until
    none is left. Last, put the brush in the tray.
  - >-
    brush to the mat, pick it up again, brush each dish once taking the leftmost unbrushed, brush in
    the tray.
  - >-
    Once the brush has been passed across on the mat, brush each dish one time, picking the leftmost
    that still needs it. Drop the brush in the tray.
  - >-
    Remember which dishes you have brushed. After putting the brush on the mat and retaking it,
    always brush the leftmost of the others. Finish with the brush in the tray.
  - >-
    Start by placing the brush on the mat and grabbing it again. Give one brushing to each dish,
    leftmost unbrushed first. End by storing the brush in the tray.
  - >-
    Use the mat to hand over the brush. Clean the three dishes with it, once each, choosing the
    leftmost dirty one every time. Then take it to the tray.
  - >-
    The dishes may be swapped. Hand the brush over on the mat, keep brushing the leftmost dish not
    yet brushed until all three are done, and put the brush in the tray.
  - >-
    Lay the brush on the mat and pick it back up. No dish is brushed twice: go for the leftmost
    unbrushed one each time. The brush then belongs in the tray.
  - >-
    Take the brush to the mat, and from the mat to the dishes. Brush all three once, always the
    furthest left of those not done, and set it in the tray.
  - >-
    Set the brush down on the mat and take it again. Work through the dishes, one brushing each,
    always the leftmost still waiting. Put the brush away in the tray.
  - >-
    Every dish needs brushing once, the leftmost unbrushed one next. Before that, hand over the
    brush on the mat. After that, place it in the tray.
test:
  - >-
    Relay the brush via the mat. Scrub every dish a single time, giving priority to whichever
    unscrubbed one is furthest left, and stow the brush in the tray.
  - >-
    Would you mind resting the brush on the mat, retrieving it, scrubbing whichever untouched dish
    is leftmost until none remains, and parking it in the tray?
  - >-
    Having transferred the brush by way of the mat, sweep the dishes once apiece, the leftmost
    outstanding one at each turn, before retiring it to the tray.
  - >-
    Step 1: brush onto the mat and off again. Step 2: scrub the leftmost unscrubbed dish, three
    times over. Step 3: brush to the tray.
  - >-
    Let's wash up: exchange the brush at the mat, scrub whichever remaining dish sits leftmost until
    each has had one go, and tidy the brush into the tray.
  - >-
    Your job is to get the brush relayed through the mat, each dish scrubbed exactly once with the
    leftmost pending one next, and the brush deposited in the tray.
  - >-
    Before scrubbing, deposit the brush on the mat and reclaim it. Skip dishes already scrubbed and
    tackle the leftmost of the rest. Afterwards the tray gets the brush.
  - >-
    Into the tray goes the brush, though not until it has stopped over on the mat and then swept
    each dish once, the leftmost unswept one every time.
  - >-
    However the dishes get shuffled, each needs a single scrub, the leftmost outstanding one next.
    The brush travels via the mat beforehand and to the tray afterwards.
  - >-
    The brush changes hands at the mat, visits whichever unvisited dish lies furthest left until all
    three are scrubbed, and winds up in the tray.
