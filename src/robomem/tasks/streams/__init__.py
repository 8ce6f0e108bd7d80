"""Streams of events, which are drawn before the instruction that makes some of them cues."""
