# Model-written.
tasks:
  "1": {first: cookies, second: tomato sauce}
  "2": {first: butter, second: popcorn}
  "3": {first: cream cheese, second: chocolate pudding}
training:
  - Place the <first> in the lit basket, then place the <second> in that basket too.
  - See which basket has its light on. Put the <first> in there, followed by the <second>.
  - The lamp shows which basket to use. Put in the <first> and then the <second>.
  - >-
    First the <first>, then the <second>: both go in the basket with the lamp on.
  - Please drop the <first> in the basket that is lit up, and then add the <second> to it.
  - >-
    Pick up the <first> for the basket with the green light. The <second> should go in the same one
    next.
  - Use the basket that starts with its lamp on. Load the <first> into it before the <second>.
  - Can you put the <first> and then the <second> into the basket with the light?
  - Note which basket is lit. Move the <first> into it, and then move the <second> there as well.
  - >-
    I want the <first> in the basket marked by the lamp, and after that the <second> in the same
    basket.
  - >-
    A green lamp marks one of the three baskets. Fill it with the <first> first and the <second>
    next.
  - Put the <second> in the lit basket, but only after you have put the <first> in there.
  - >-
    Start by placing the <first> in the basket that has a light on. Finish with the <second>, in the
    same basket.
  - >-
    Both items belong in the basket that is lit now. Begin with the <first> and end with the
    <second>.
  - >-
    Take the <first> to the lit basket. Then take the <second> to the basket where you left the
    <first>.
  - put the <first> then the <second> in the lit basket.
  - >-
    Remember the basket whose light is on: drop the <first> in it, then the <second>.
  - Store the <first> in the basket with the lamp on. Next, store the <second> in that very basket.
test:
  - Whichever basket is glowing should receive the <first>, and subsequently the <second>.
  - Only one hamper shows an indicator. Deposit the <first> there and follow up with the <second>.
  - Ignore the two dark baskets. The remaining one gets the <first> and afterwards the <second>.
  - Would you mind stowing the <first>, and later the <second>, wherever a basket is illuminated?
  - >-
    Before handling the <second>, toss the <first> into the illuminated basket; the <second> must
    end up there too.
  - >-
    Destination: the basket signalled by its LED. Order: <first>, <second>.
  - >-
    Let's gather the <first> and the <second>, in that sequence, inside the basket that began
    shining.
  - >-
    Your job is to get the <first> into the highlighted basket and have the <second> join
    afterwards.
  - >-
    Spot the glowing basket, lower the <first> inside, and repeat for the <second> without switching
    baskets.
  - Into the basket that shines at the outset go two things, the <first> ahead of the <second>.
