"""What follows from comparing twins: the chance rate, and the clues that tell them apart."""
