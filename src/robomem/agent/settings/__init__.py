"""The words that name an agent's parts, parsed once into settings that check and build them."""
