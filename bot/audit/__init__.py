"""The weekly audit: its schedule, its readings, its report and its corrections."""
