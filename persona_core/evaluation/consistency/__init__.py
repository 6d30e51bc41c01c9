"""Measure how well a character stays in character, beside simpler ways to play it."""
