# Model-written.
tasks:
  "12": {first: cookies, second: chocolate pudding, box: drawer}
  "13": {first: cookies, second: butter, box: drawer}
  "17": {first: butter, second: chocolate pudding, box: drawer}
  "20": {first: cookies, second: chocolate pudding, box: microwave}
  "21": {first: butter, second: chocolate pudding, box: microwave}
  "23": {first: cream cheese, second: popcorn, box: microwave}
  "24": {first: cookies, second: popcorn, box: microwave}
training:
  - >-
    Put the <first> in the lit <box> and close it. Then open it again, put in the <second>, and
    close it.
  - >-
    See which <box> has its light on, and shut the <first> in it. Then shut the <second> in that
    <box> too.
  - >-
    The lamp shows which <box> to use. Put in the <first> and then the <second>, closing it after
    each.
  - >-
    Please open the lit <box>, place the <first> in it and close it. Then do the same with the
    <second>, in the same <box>.
  - >-
    First shut the <first> in the <box> with the green light. Next reopen it and shut the <second>
    in as well.
  - >-
    Can you put the <first> in the lit <box>, close it, then add the <second> to it and close it
    again?
  - >-
    I want the <first> shut in the <box> marked by the lamp, and after that the <second> shut in the
    same one.
  - >-
    Note which <box> is lit. Open it, add the <first>, close it. Open it again, add the <second>,
    close it.
  - >-
    Start with the <first> and finish with the <second>. Both go in the <box> that has a light on,
    and it must be shut after each.
  - put the <first> in the lit <box> and close it, then the <second> in the same <box> and close it.
  - >-
    Remember the <box> whose light is on. Shut the <first> in it, then open it once more and shut
    the <second> in it.
  - >-
    Once you have shut the <first> in the lit <box>, open that <box> again and shut the <second>
    inside.
  - >-
    Take the <first> to the <box> with the lamp on and close it. Take the <second> to the <box>
    where you left the <first> and close it.
  - >-
    Use the <box> that starts with its lamp on: <first> in, close it, <second> in, close it.
  - >-
    Shut the <second> in the <box> that is lit now, but only after you have shut the <first> in
    there.
  - >-
    Both items belong in the lit <box>. Drop in the <first> and close it before you come back with
    the <second> and close it again.
  - >-
    A green lamp marks one <box>. Move the <first> into it and shut it. Move the <second> there too
    and shut it.
  - >-
    Pick the <box> that is lit up. Place the <first> inside and close it; then place the <second>
    inside and close it.
test:
  - >-
    Whichever <box> is glowing receives the <first> and is sealed. Unseal that one for the <second>,
    and seal it once more.
  - >-
    Stash the <first> in the illuminated <box> and close up; afterwards stash the <second> alongside
    and close up again.
  - >-
    Would you mind enclosing the <first>, and subsequently the <second>, in the <box> whose
    indicator shines, closing it in between?
  - >-
    Having tucked the <first> into the highlighted <box> and closed up, repeat with the <second>
    without switching to another.
  - >-
    Step 1: <first> into the <box> signalled by its LED, then close. Step 2: <second> into that
    identical <box>, then close.
  - >-
    Let's stow the <first> and the <second>, in that sequence, in the glowing <box>, never leaving
    it ajar after a delivery.
  - >-
    Your job is to get the <first> closed inside the illuminated <box> and then have the <second>
    join, closing up a second time.
  - >-
    Before handling the <second>, deposit the <first> in the shining <box> and shut it. That is also
    where the <second> must be enclosed.
  - >-
    Ignore any dark <box>. The remaining one gets two separate deliveries, the <first> and later the
    <second>, and is closed following each.
  - >-
    Into the <box> that shines at the outset go two things, the <first> ahead of the <second>, with
    a closing after either one.
