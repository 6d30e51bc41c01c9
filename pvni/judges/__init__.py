"""Judges, which rate a text for a trait from 0 to 100."""
