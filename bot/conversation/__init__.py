"""Who answers, in what order, and with which context."""
