# Model-written.
tasks:
  "pour": {}
training:
  - >-
    Put the glass on the coaster, pour wine into it twice, put the wine in the tray, and return the
    glass to its mat.
  - >-
    Please move the glass to the coaster and pour the wine in two times. The wine then goes in the
    tray, and the glass back where it was.
  - >-
    Remember which mat the glass is on. Take it to the coaster, pour wine in it twice, leave the
    wine in the tray, and put the glass back.
  - >-
    Can you place the glass on the coaster, pour the wine twice, put the bottle in the tray, and set
    the glass on its own mat again?
  - >-
    I want the glass on the coaster and wine poured into it twice. After that, put the wine in the
    tray and the glass on the mat it started on.
  - >-
    First the glass goes on the coaster. Next pour wine into it twice and put the wine in the tray.
    Last, return the glass to the same mat.
  - glass on the coaster, pour wine in twice, wine in the tray, glass back on its mat.
  - >-
    Once the glass is on the coaster, tip the wine into it twice. Store the wine in the tray, then
    bring the glass back to where you found it.
  - >-
    Start by standing the glass on the coaster. Pour two times from the wine, and drop it off in the
    tray. End with the glass on its first mat.
  - >-
    Lift the glass from its mat to the coaster. Count two pours of wine into it. Set the bottle in
    the tray and the glass on that mat again.
  - >-
    Use the coaster for the glass while you pour wine into it twice, no more. Then take the wine to
    the tray and the glass to its own mat.
  - >-
    Grab the glass and put it on the coaster. Grab the wine, pour it in twice, and put it away in
    the tray. Put the glass back in its place.
  - >-
    Fill the glass with two pours of wine, but first move it to the coaster. Finish by placing the
    wine in the tray and then the glass on the mat it came from.
  - >-
    Carry the glass to the coaster in the middle. Hold the wine above it and pour twice. Leave the
    bottle in the tray, and carry the glass back to its mat.
  - >-
    Pick up the glass and set it on the coaster. Add wine by pouring twice. Then the bottle belongs
    in the tray, and the glass on the mat where it stood.
  - >-
    Note where the glass starts, and move it to the coaster. Give it just two pours of wine. Put the
    wine down in the tray and the glass where it started.
test:
  - >-
    Position the glass on the coaster, decant wine into it twice, stow the bottle in the tray, and
    restore the glass to its original mat.
  - >-
    Would you mind shifting the glass onto the coaster, splashing wine in twice, parking the bottle
    in the tray, and replacing the glass where it began?
  - >-
    Having transferred the glass to the coaster and dispensed two measures of wine, retire the
    bottle to the tray and the glass to its former mat.
  - >-
    Step 1: glass to the coaster. Step 2: two pours of wine. Step 3: wine to the tray. Step 4: glass
    to its original mat.
  - >-
    Let's serve a drink on the coaster: glass there, wine trickled in twice, bottle tidied into the
    tray, and glass onto whichever mat it left.
  - >-
    Your job is to get the glass onto the coaster, upend the wine over it twice, and get the bottle
    into the tray and then the glass onto its former mat.
  - >-
    Before reaching for the wine, rest the glass on the coaster. It takes a double dash, one pour
    after another. The tray gets the bottle, and the original mat the glass.
  - >-
    Onto the coaster goes the glass; into it, twice, goes wine; into the tray goes the bottle; and
    home to its own mat goes the glass.
  - >-
    Borrow the glass from its mat and top it up twice with wine on the coaster. Deposit the bottle
    in the tray ahead of replacing the glass on the very same mat.
  - >-
    The guest wants two splashes of wine, served with the glass on the coaster. Clear the bottle off
    to the tray, then deliver the glass to the mat it occupied.
