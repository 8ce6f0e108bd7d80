# Model-written.
tasks:
  "11": {first: cookies, second: butter, below: below, down: down, lower: lower, beneath: beneath}
  "14":
    first: cookies
    second: chocolate pudding
    below: above
    down: up
    lower: higher
    beneath: over
training:
  - >-
    Put the <first> in the lit drawer and close it. Then put the <second> in the drawer right
    <below> it and close that.
  - >-
    See which drawer has its light on, and shut the <first> in it. Then go one drawer <down> and
    shut the <second> in there.
  - >-
    The lamp shows the drawer for the <first>. The <second> goes in next, in the drawer just
    <below>. Close each after filling it.
  - >-
    Please open the lit drawer, place the <first> in it and close it. Then do the same with the
    <second> in the next drawer <down>.
  - >-
    First shut the <first> in the drawer with the green light. Next shut the <second> in the drawer
    directly <below> that one.
  - >-
    Can you put the <first> in the lit drawer, close it, then put the <second> one drawer <lower>
    and close that too?
  - >-
    I want the <first> shut in the drawer marked by the lamp, and after that the <second> shut in
    the one just <below> it.
  - >-
    Note which drawer is lit. Open it, add the <first>, close it. Open the next one <down>, add the
    <second>, close it.
  - >-
    Start with the <first>, in the drawer that has a light on. Finish with the <second>, one drawer
    <lower>. Shut each drawer after use.
  - >-
    Pull out the lit drawer, drop in the <first>, and push it in. Pull out the one right <below>,
    drop in the <second>, and push it in.
  - >-
    put the <first> in the lit drawer and close it, then the <second> in the next drawer <down> and
    close it.
  - >-
    Remember the drawer whose light is on, and shut the <first> in it. The drawer just <below> it is
    for the <second>; shut that as well.
  - Once you have shut the <first> in the lit drawer, shut the <second> in the next drawer <below>.
  - >-
    Take the <first> to the drawer with the lamp on and close it. Take the <second> to the drawer
    just <below> the <first> and close it.
  - >-
    Use two drawers, closing each in turn: the lit one for the <first>, then the one right <below>
    it for the <second>.
  - >-
    Shut the <second> in the drawer just <below> the lit one, but only after you have shut the
    <first> in the lit one.
test:
  - >-
    Whichever drawer is glowing receives the <first> and is slid home. Its neighbour immediately
    <beneath> it then gets the <second> and is closed likewise.
  - >-
    Stash the <first> in the illuminated drawer and seal it; afterwards stash and seal the <second>
    one level <lower>.
  - >-
    Would you mind enclosing the <first> where the indicator shines, and subsequently the <second> a
    single drawer further <down>?
  - >-
    Having tucked the <first> into the highlighted drawer and closed up, repeat with the <second> in
    the adjacent drawer <beneath> it.
  - >-
    Step 1: <first> into the drawer signalled by its LED, then close. Step 2: <second> into the
    adjacent drawer <beneath> it, then close.
  - >-
    Let's stow the <first> in the glowing drawer and the <second> one tier <lower>, in that
    sequence, leaving neither ajar.
  - >-
    Your job is to get the <first> closed inside the illuminated drawer, followed by the <second>
    inside the one immediately <beneath> it.
  - >-
    Before handling the <second>, deposit the <first> in the shining drawer and slide it shut. One
    level <lower> is where the <second> must be enclosed.
  - >-
    Spot the glowing drawer and close the <first> inside. Shift <down> by exactly one drawer to do
    likewise with the <second>.
  - >-
    Into the drawer that shines at the outset go the <first>, and into its neighbour <beneath> it
    goes the <second>, each being shut before you move on.
