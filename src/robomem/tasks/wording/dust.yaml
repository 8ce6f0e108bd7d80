# Model-written.
tasks:
  "dust": {}
training:
  - >-
    Take both items off the shelves and put them on the board. Dust each shelf once, put the duster
    back on the mat, and return each item to its shelf.
  - >-
    Please empty the shelves onto the board, dust both once, leave the duster on its mat, and put
    the items back as they were.
  - >-
    Remember which item is on which shelf. Move both to the board, dust each shelf once, set the
    duster on the mat, and put them back.
  - >-
    Can you move the two items to the board, dust both shelves once, return the duster to the mat,
    and put each item on its own shelf again?
  - >-
    I want each shelf dusted once. Keep the items on the board while you do it, put the duster on
    its mat, and then put them back in the same places.
  - >-
    First clear the shelves onto the board. Next dust each one once and put the duster on the mat.
    Last, return the items to where they started.
  - >-
    move the items to the board, dust each shelf once, duster back on the mat, items back where they
    were.
  - >-
    Once both items are on the board, give each shelf a single dusting. Place the duster on its mat
    and each item on the shelf it started on.
  - >-
    Clean the top and bottom shelves with the duster, once each, after moving their items to the
    board. Return the duster to the mat and then the items to their shelves.
  - >-
    Start by putting the things from both shelves on the board. Dust each shelf one time. End with
    the duster on its mat and then each thing back in its place.
  - >-
    Use the board to hold both items while you dust each shelf once. Then the duster goes on the
    mat, and each item goes back to its own shelf.
  - >-
    Lift the two items from the shelves to the board. Wipe each shelf once with the duster, and put
    it down on the mat. Put the items back without swapping them.
  - >-
    Both shelves need dusting, once each. Set their items on the board first, and afterwards put the
    duster on the mat and the items where you found them.
  - >-
    Unload the shelves onto the board, run the duster over each shelf once, drop it on its mat, and
    load each shelf with the item it had.
  - >-
    Put each shelf's item on the board. Pick up the duster, dust both shelves once, and return it to
    the mat. Bring each item back to the same shelf.
  - >-
    Make both shelves bare by moving the items to the board. Dust them once each, leave the duster
    on the mat, and set each item back on its first shelf.
test:
  - >-
    Park the shelves' contents on the board, sweep either shelf a single time, stow the duster on
    the mat, and recreate the original arrangement.
  - >-
    Would you mind relocating both objects to the board, dusting the shelves once apiece, and
    replacing the duster on its mat and the objects as before?
  - >-
    Having evacuated both shelves to the board, pass the duster across each exactly once. It retires
    to the mat before the objects regain their former shelves.
  - >-
    Step 1: both objects to the board. Step 2: one dusting per shelf. Step 3: duster to the mat.
    Step 4: objects to their original shelves.
  - >-
    Let's do some housework: objects onto the board, a single dusting for either shelf, duster onto
    the mat, and everything reshelved as it began.
  - >-
    Your job is to get the shelves dusted, once apiece, with their contents waiting on the board.
    Tidy the duster onto its mat, then reinstate each object.
  - >-
    Before dusting, shift whatever sits on the shelves onto the board. One pass per shelf is enough.
    Deposit the duster on the mat and reshelve things as they stood.
  - >-
    The shelves should end up as they began, only cleaner: stash both objects on the board, dust
    either shelf once, replace the duster on the mat, and restock.
  - >-
    Strip the upper and lower shelves, using the board for storage. Each gets one go with the
    duster, which returns to the mat ahead of the objects returning to their own spots.
  - >-
    Onto the board go both objects; over each shelf, once, goes the duster; and when that is on its
    mat, back to its former shelf goes each object.
