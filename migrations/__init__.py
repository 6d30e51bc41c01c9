"""Numbered SQL files. A released one is never edited."""
