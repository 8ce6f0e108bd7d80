# Model-written.
tasks:
  "18":
    place: cabinet
    first: the chocolate pudding
    rest: the butter
    list: the chocolate pudding and the butter
    sequence: the chocolate pudding, then the butter
  "19":
    place: cabinet
    first: the tomato sauce
    rest: the milk and then the orange juice
    list: the tomato sauce, the milk and the orange juice
    sequence: the tomato sauce, then the milk, then the orange juice
  "25":
    place: plate
    first: the butter
    rest: the cream cheese
    list: the butter and the cream cheese
    sequence: the butter, then the cream cheese
  "26":
    place: plate
    first: the chocolate pudding
    rest: the cream cheese
    list: the chocolate pudding and the cream cheese
    sequence: the chocolate pudding, then the cream cheese
  "transfer":
    place: plate
    first: the watermelon
    rest: the carrot
    list: the watermelon and the carrot
    sequence: the watermelon, then the carrot
training:
  - Put <first> on the other <place>. Do the same with <rest>.
  - Move <list>, in that order, each to the <place> it is not on now.
  - Please carry <sequence>, each over to the other <place>.
  - Every item should switch <place>s once. Start with <first>, followed by <rest>.
  - >-
    Can you move <first> to the opposite <place>, and after that <rest>, each to its opposite
    <place>?
  - I want <list> each moved across to the other <place>, in that order.
  - Pick up <first> and set it on the other <place>. Next move <rest> across in the same way.
  - move <sequence>, each to the other <place>.
  - >-
    Remember where each item starts, and put it on the other <place>: <sequence>.
  - One at a time, take <list> from their own <place> to the other one. Keep to that order.
  - Once you have moved <first> to the other <place>, move <rest> across as well.
  - There are two <place>s. Place <sequence>, each on the one where it did not begin.
  - Switch the <place> of <first> first. Then switch the <place> of <rest>.
  - Lift <sequence>, and put each down on the far <place> from where it stood.
  - Each of <list> goes to the other <place>, just once and in that order.
  - Begin by bringing <first> across to the other <place>. Finish by bringing <rest> across.
test:
  - Relocate <list>, in that sequence, so that nothing remains on its original <place>.
  - >-
    Whichever <place> an item occupies, it should end up on the alternative. Handle <first> ahead of
    <rest>.
  - >-
    Would you mind ferrying <first>, and subsequently <rest>, to the <place> facing each one's
    present spot?
  - Having shifted <first> onto the opposing <place>, repeat for <rest>.
  - >-
    Goal: every item on the opposing <place>. Order: <sequence>.
  - >-
    Let's flip the arrangement by hopping <sequence> over to the opposing <place>, a single hop
    apiece.
  - Your job is to get <list>, taken as listed, off their current <place> and onto its counterpart.
  - >-
    Before handling <rest>, shuttle <first> across; everything has to trade its <place> for the
    opposing one.
  - >-
    Left becomes right and right becomes left: transport <sequence> between the <place>s
    accordingly.
  - Over to the opposing <place> goes <first>, with <rest> crossing afterwards, and no return trips.
