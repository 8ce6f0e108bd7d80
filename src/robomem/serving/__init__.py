"""The policy server, which speaks openpi's protocol."""
