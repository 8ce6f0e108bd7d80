"""Training an encoder, a memory and a reader from demonstrations alone."""
