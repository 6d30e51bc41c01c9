"""Turn each platform's events into neutral ones, and neutral replies into its messages."""
