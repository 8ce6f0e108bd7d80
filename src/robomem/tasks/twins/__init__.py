"""What follows from comparing twins: the chance rate, and the evidence that tells them apart."""
