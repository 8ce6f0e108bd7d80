"""From images, the state and the instruction to the features that a memory is given."""
