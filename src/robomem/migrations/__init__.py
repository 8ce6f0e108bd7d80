"""All that exists to open what earlier releases stored. Only the loaders import it."""
