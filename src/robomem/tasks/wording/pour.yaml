# Model-written.
tasks:
  "6": {liquid: tomato sauce, onto: over the cookies, target: cookies, home: drainer}
  "7": {liquid: tomato sauce, onto: into the frypan, target: frypan, home: drainer}
  "10": {liquid: wine, onto: into the mug, target: mug, home: tray}
  "16": {liquid: milk, onto: into the red mug, target: red mug, home: drainer}
training:
  - Pour the <liquid> <onto> {count} and then place it in the <home>.
  - Pick up the <liquid>, pour it <onto> {count}, and put it down in the <home>.
  - Please pour some <liquid> <onto> {count}. When you are done, the <liquid> goes in the <home>.
  - Tip the <liquid> <onto> exactly {count}. After that, leave the <liquid> in the <home>.
  - Add <liquid> by pouring it <onto> {count}, then move the <liquid> to the <home>.
  - Can you pour the <liquid> <onto> {count} and then put it in the <home>?
  - I want the <liquid> poured <onto> {count}, and then stored in the <home>.
  - >-
    Count your pours: pour the <liquid> <onto> {count}. Then set it in the <home>.
  - Put the <liquid> in the <home>, but first pour it <onto> {count}.
  - Grab the <liquid> and pour <onto> {count}. Stop there, and put it away in the <home>.
  - First pour the <liquid> <onto> {count}. Next, place the <liquid> in the <home>.
  - pour <liquid> <onto> {count} then put it in the <home>.
  - Lift the <liquid>, tilt it to pour <onto> {count}, and finish by standing it in the <home>.
  - The <liquid> should be poured <onto> {count}, no more. It then belongs in the <home>.
  - Start by pouring the <liquid> <onto> {count}. End with the <liquid> in the <home>.
  - >-
    Use the <liquid>: pour it <onto> just {count}, and drop it off in the <home>.
  - Once you have poured the <liquid> <onto> {count}, put it in the <home>.
  - Hold the <liquid> above the <target> and pour {count}. Then take it to the <home>.
test:
  - Drizzle <liquid> <onto> {count} before stowing the container in the <home>.
  - >-
    Dispense the <liquid> <onto> {count}, neither more nor fewer, and deposit it in the <home>
    afterwards.
  - >-
    Would you mind splashing a little <liquid> <onto> {count}, and parking it in the <home> when
    finished?
  - Having decanted <liquid> <onto> {count}, retire the container to the <home>.
  - >-
    Step 1: <liquid> <onto>, {count}. Step 2: <liquid> to the <home>.
  - Let's trickle the <liquid> <onto> {count} and tidy it into the <home>.
  - >-
    The recipe calls for <liquid> to be tipped <onto> {count}; the <home> is where it lives
    afterwards.
  - Your job is to upend the <liquid> <onto> {count} and get it into the <home> straight after.
  - Into the <home> goes the <liquid>, though not until it has been drizzled <onto> {count}.
  - >-
    Give the <target> a dash of <liquid>, doing so {count} in total, and clear the <liquid> off to
    the <home>.
