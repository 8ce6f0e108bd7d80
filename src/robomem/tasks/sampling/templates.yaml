# Model-written. A clause also has the wordings of the arena's task that it is like, if any.
training:
  basket:
    - Put the <second> in the lit basket, but first put the <first> in it.
    - Before you add the <second> to the lit basket, put the <first> in there.
    - Drop the <first> and then the <second> in the lit basket.
  same door:
    - Shut the <second> in the lit <box>, but first shut the <first> in it.
    - Before you shut the <second> in the lit <box>, shut the <first> in there.
    - Shut the <first> in the lit <box> and then shut the <second> in the same one.
  next drawer:
    - Shut the <second> one drawer <below> the lit one, but first shut the <first> in the lit one.
    - Shut the <first> in the lit drawer and then shut the <second> in the one <below> it.
  searched drawer:
    - >-
      Shut the <item> in the <kind> drawer, but first open and close the <start>, the middle drawer
      and the <end>.
    - >-
      Open and close the <start>, then the middle drawer, then the <end>. Shut the <item> in the
      <kind> one.
    - >-
      Before you shut the <item> in the <kind> drawer, open and close all three, from the <start>
      to the <end>.
  pour:
    - Before you put the <liquid> in the <home>, pour it <onto> {count}.
    - Pour the <liquid> <onto> {count} and leave it in the <home>.
  frypan:
    - Put the <food> in the frypan, pour the <liquid> on it {count} and leave the <liquid> in the <home>.
    - >-
      Before you pour the <liquid> over the <food> {count}, put the <food> in the frypan. The
      <liquid> then goes in the <home>.
  transfer:
    - Move the <last> to the other <place>, but first move the <earlier> across.
    - Before you carry the <last> to the other <place>, carry the <earlier> across.
    - Move the <earlier> and then the <last> across to the other <place>.
  own mat:
    - Pour the <liquid> <onto> exactly {count}, and put it back on the mat that it came from.
    - Take the <liquid> and tip it <onto> {count}, no more and no less. Return it to its own mat.
    - Pour from the <liquid> <onto> precisely {count}, then stand it where it stood before.
    - Pour the <liquid> <onto> {count} and return it to the same mat.
    - Pick up the <liquid>, pour it <onto> {count}, and put it back where it was.
    - Please pour some <liquid> <onto> {count}. Set it on the mat it started on.
    - Remember which mat the <liquid> is on. Pour it <onto> {count} and put it back there.
    - Can you pour the <liquid> <onto> {count} and put it back on its mat?
    - I want the <liquid> poured <onto> {count}, and then back on its own mat.
    - First pour the <liquid> <onto> {count}. Next return it to its mat.
    - pour <liquid> <onto> {count}, put it back on the same mat.
    - Once you have poured the <liquid> <onto> {count}, put it back in its place.
    - Tip the <liquid> <onto> {count}. It goes back on the mat you took it from.
    - Grab the <liquid> and pour <onto> just {count}. Leave it where you found it.
    - Put the <liquid> back on its own mat, but first pour it <onto> {count}.
    - Start by pouring the <liquid> <onto> {count}, and stand it on its first mat again.
    - Lift the <liquid> off its mat, pour it <onto> {count}, and set it on that mat again.
    - Add <liquid> by pouring it <onto> {count}, no more. Place it back on the same mat.
    - Before you return the <liquid> to its mat, pour it <onto> {count}.
  put:
    - Put the <item> <in> the <place>.
    - Place the <item> <in> the <place>.
    - Set the <item> down <in> the <place>.
    - Move the <item> to the <place>.
    - Take the <item> to the <place>.
    - Pick up the <item> and put it <in> the <place>.
    - Leave the <item> <in> the <place>.
    - Carry the <item> over to the <place>.
    - Grab the <item> and set it <in> the <place>.
    - Use the <place> for the <item>.
  shut:
    - Shut the <item> in the <place>.
    - Open the <place>, put the <item> in it, and shut it.
    - Put the <item> in the <place> and close it.
    - Store the <item> in the <place> and close it again.
    - Move the <item> into the <place> and shut it.
    - Open the <place>, add the <item>, and close it.
    - Take the <item> to the <place> and shut it inside.
    - Load the <item> into the <place> and close it.
  # Two clauses, of which <a> is done first.
  both:
    - <a>. Then <b>.
    - <a>. After that, <b>.
    - <a>. Next, <b>.
    - <a>. When that is done, <b>.
    - <a>. Once you have done that, <b>.
    - First <a>. Then <b>.
    - Please <a>. Then please <b>.
    - "There are two jobs. First, <a>. Second, <b>."
    - <b>. But before you start, <a>.
  # The same, for clauses of one sentence each.
  both in one sentence:
    - <a>, and then <b>.
    - <a>, and after that <b>.
    - Can you <a>, and then <b>?
    - <b>, but first <a>.
    - <b>, but only after you <a>.
    - Before you <b>, <a>.
    - After you <a>, <b>.
# For the suite `novel` alone.
test:
  own mat:
    - Dispense the <liquid> <onto> {count}, and restore it to its original mat.
    - Drizzle the <liquid> <onto> {count}; its old mat is where it ends up.
    - Borrow the <liquid> from its mat, upend it <onto> {count}, and replace it.
    - Splash some <liquid> <onto> {count}, returning it to whichever mat it occupied.
    - Serve the <liquid> <onto> {count}, and park it on the mat that it left.
    - Fetch the <liquid>, let it run <onto> {count}, and send it home to its mat.
    - Trickle <liquid> <onto> {count} and rest it on the very mat it was taken off.
    - Decant the <liquid> <onto> {count}. Its former mat gets it back.
    - Angle the <liquid> so it flows <onto> {count}, and reinstate it on its mat.
    - Dribble the <liquid> <onto> {count}, and deposit it on the mat where it began.
  put:
    - Deposit the <item> <in> the <place>.
    - Get the <item> over to the <place>.
    - Relocate the <item> to the <place>.
    - Make sure the <item> ends up <in> the <place>.
    - Deliver the <item> to the <place>.
  shut:
    - Stow the <item> in the <place>, leaving it closed.
    - Tuck the <item> into the <place> and seal it.
    - Get the <item> enclosed in the <place>.
    - Deposit the <item> in the <place>, which must end up closed.
  both:
    - <a>. Following that, <b>.
    - <a>. With that out of the way, <b>.
    - <a>. Subsequently, <b>.
    - "Step one: <a>. Step two: <b>."
    - <b>. Ahead of all that, though, <a>.
