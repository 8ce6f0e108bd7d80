# Model-written.
tasks:
  "4":
    is: is occupied
    was: had something in it
    kind: occupied
    holds: contains an item
    rare: turned out to be in use
    others: vacant
  "5":
    is: is empty
    was: had nothing in it
    kind: empty
    holds: contains no item
    rare: turned out to be bare
    others: in use
training:
  - >-
    Open and close each drawer, top, middle, bottom. Then open the one that <was>, put the butter
    in, and close it.
  - >-
    Check the three drawers from the top down and shut each one. Put the butter in the <kind> drawer
    and shut it.
  - >-
    Find out which drawer <is> by opening and closing all three, starting at the top and going down.
    Shut the butter in that one.
  - >-
    Look inside the top drawer, then the middle, then the bottom, closing each. The butter goes in
    the one that <was>. Close it after.
  - >-
    Please open and shut every drawer from top to bottom. Go back to the <kind> one, place the
    butter in it, and shut it again.
  - >-
    One of the drawers <holds>. Open and close all three in order from the top, then put the butter
    in that one and close it.
  - >-
    Search all the drawers, highest to lowest, and close each as you go. Then store the butter in
    the <kind> drawer and close it.
  - >-
    First open and close the top, middle and bottom drawers. Next reopen the drawer that <was>, add
    the butter, and close it.
  - >-
    Can you check every drawer from top to bottom, shutting each, and then shut the butter in the
    one that <is>?
  - >-
    Go down the drawers one at a time, opening and closing all three. Return to the one that <was>
    and shut the butter in it.
  - >-
    I want the butter in the drawer that <is>, with that drawer closed. First look in all three from
    the top down, shutting each.
  - >-
    Pull out and push in the top drawer, the middle drawer and the bottom drawer. Then put the
    butter in the <kind> one and push it in.
  - >-
    Remember which drawer <holds> as you open and close all three from top to bottom. Open it again,
    put in the butter, and close it.
  - open and close all drawers top to bottom, then put the butter in the <kind> one and close it.
  - >-
    Start with the top drawer and work down, opening and shutting each of the three. Finish by
    shutting the butter in the one that <was>.
  - >-
    See what is in each drawer, top first, middle second, bottom last, and close each. Then place
    the butter in the <kind> drawer and close it.
test:
  - >-
    Survey the chest in descending order, sliding every drawer out and back. Whichever <rare>
    receives the butter and is then slid home.
  - >-
    Peek into the upper, centre and lower drawers in that sequence, leaving none ajar. Stash the
    butter in whichever <rare>, and seal it.
  - >-
    Two drawers are <others>; the butter belongs in the other one. Inspect all of them downwards,
    shutting each, before tucking it away and closing up.
  - >-
    Before touching the butter, examine all three drawers from uppermost to lowermost, closing each.
    Then enclose it in whichever <rare>.
  - >-
    Would you mind inspecting the whole chest downwards, one drawer open at a time, and afterwards
    closing the butter inside whichever <rare>?
  - >-
    Step 1: open and close the drawers, top, middle, bottom. Step 2: revisit whichever <rare>. Step
    3: butter in, drawer closed.
  - >-
    Let's take stock of every drawer, descending and shutting as we go, then stow the butter in the
    only one that <rare> and close up.
  - >-
    Your job is to inspect and reclose each drawer from the top downwards, skip back past the two
    that were <others>, and shut the butter in the remaining one.
  - >-
    Having glanced into and shut all three drawers in descending order, deposit the butter in
    whichever <rare> and slide it closed.
  - >-
    The butter needs a home: the drawer that <holds>. Locate it by trying and reclosing all three,
    top to bottom, and leave it shut once the butter is inside.
