"""Each command, written once with its permission. Platforms and the CLI only parse and render."""
