# Model-written.
tasks:
  "search": {}
training:
  - Look for the {wanted} and place it in the white bin.
  - Please get the {wanted} out of its grey bin and into the white bin.
  - Can you find the {wanted} and drop it in the white bin?
  - I want the {wanted} in the white bin. It is in one of the grey bins.
  - The {wanted} is in a grey bin. Move it to the white one.
  - put the {wanted} in the white bin.
  - Bring the {wanted} to the white bin.
  - Work out which grey bin has the {wanted}, pick it up, and put it in the white bin.
  - Take the {wanted} from the grey bins and set it in the white bin.
  - Once you know where the {wanted} is, carry it to the white bin.
  - One of the three grey bins holds the {wanted}. It belongs in the white bin.
  - Go and get the {wanted}, and leave it in the white bin.
  - Check the grey bins for the {wanted}, then lift it into the white bin.
  - The white bin needs the {wanted}. Find it and put it there.
  - Grab the {wanted} from its bin and store it in the white bin.
  - Pick out the {wanted} and place it in the white bin, please.
test:
  - Locate the {wanted} and deposit it in the white bin.
  - Would you mind retrieving the {wanted} for the white bin?
  - Having tracked down the {wanted}, stow it in the white container.
  - >-
    Target: {wanted}. Destination: white bin.
  - Let's hunt down the {wanted} and pop it into the white bin.
  - Your job is to get the {wanted} transferred from wherever it hides to the white bin.
  - Into the white bin goes the {wanted}, as soon as you have unearthed it.
  - Somewhere among the dark containers lies the {wanted}; deliver it to the white one.
  - Dig out the {wanted} so that it ends up inside the white bin.
  - Where is the {wanted}? Relocate it to the white bin.
