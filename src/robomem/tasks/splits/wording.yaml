# Paraphrases that training never has.
format: 1
wording: test
