"""`greenroom eval`: play scripts through the real turn and through simpler systems, and judge them."""
