"""Personality measurement."""
