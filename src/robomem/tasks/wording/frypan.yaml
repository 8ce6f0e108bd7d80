# Model-written.
tasks:
  "8": {food: chocolate pudding, liquid: tomato sauce, home: drainer}
  "9": {food: butter, liquid: tomato sauce, home: drainer}
  "15": {food: butter, liquid: milk, home: tray}
training:
  - >-
    Place the <food> in the frypan, pour the <liquid> over it {count}, and put the <liquid> in the
    <home>.
  - >-
    Move the <food> to the frypan. Then pick up the <liquid>, pour it over the <food> {count}, and
    set it in the <home>.
  - >-
    Please put the <food> in the pan and pour <liquid> on it {count}. When you are done, the
    <liquid> goes in the <home>.
  - >-
    Start with the <food> in the frypan. Tip the <liquid> over it exactly {count}. End with the
    <liquid> in the <home>.
  - >-
    Can you put the <food> in the frypan, pour the <liquid> over it {count}, and then leave the
    <liquid> in the <home>?
  - >-
    I want the <food> in the frypan, the <liquid> poured over it {count}, and then the <liquid>
    stored in the <home>.
  - >-
    Drop the <food> into the frying pan. Count your pours: pour the <liquid> over it {count}. Then
    put the <liquid> in the <home>.
  - >-
    Pour the <liquid> over the <food> {count}, but first put the <food> in the frypan. Finish with
    the <liquid> in the <home>.
  - >-
    Grab the <food> and put it in the frypan. Grab the <liquid> and pour it on top {count}. Put the
    <liquid> away in the <home>.
  - >-
    First the <food> goes in the pan. Next pour the <liquid> over it {count}. Last, place the
    <liquid> in the <home>.
  - put <food> in the frypan, pour <liquid> on it {count}, put the <liquid> in the <home>.
  - >-
    Once the <food> is in the frypan, pour the <liquid> over it {count} and take the <liquid> to the
    <home>.
  - >-
    Set the <food> in the frypan and add <liquid> by pouring {count}, no more. The <liquid> then
    belongs in the <home>.
  - >-
    Lift the <food> into the frypan. Hold the <liquid> above it and pour {count}. Then stand the
    <liquid> in the <home>.
  - >-
    Use the frypan for the <food>. Pour <liquid> onto the <food> just {count}, and drop the <liquid>
    off in the <home>.
  - >-
    Take the <food> to the frypan, then tilt the <liquid> to pour over it {count}. After that, move
    the <liquid> to the <home>.
test:
  - >-
    Transfer the <food> to the skillet, drizzle it with <liquid> {count}, and stow the container in
    the <home>.
  - >-
    With the <food> deposited in the skillet, dispense <liquid> over it {count} before retiring the
    <liquid> to the <home>.
  - >-
    Would you mind popping the <food> in the frypan, splashing <liquid> on it {count}, and parking
    the <liquid> in the <home>?
  - >-
    Having laid the <food> in the frypan, douse it with <liquid> {count}; the container ends up in
    the <home>.
  - >-
    Step 1: <food> to the frypan. Step 2: <liquid> over it, {count}. Step 3: <liquid> to the <home>.
  - >-
    Let's get the <food> into the skillet, trickle the <liquid> over it {count}, and tidy the
    <liquid> into the <home>.
  - >-
    The recipe calls for <food> in the frypan, with <liquid> tipped over it {count}. The <home> is
    where the <liquid> lives afterwards.
  - >-
    Your job is to load the frypan with the <food>, upend the <liquid> over it {count}, and get the
    <liquid> into the <home>.
  - >-
    Into the <home> goes the <liquid>, though not until the <food> is in the frypan and has been
    drizzled with it {count}.
  - >-
    Before reaching for the <liquid>, lay the <food> in the skillet. Give it a dash {count} in
    total, and clear the <liquid> off to the <home>.
