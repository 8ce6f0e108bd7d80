"""Making demonstrations."""
