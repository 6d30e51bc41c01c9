"""What a character is, and how it takes a turn."""
