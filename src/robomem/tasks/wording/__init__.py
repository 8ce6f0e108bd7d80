"""Model-written paraphrases of the built-in instructions, in training and test pools."""
