"""Numbers, times and whole runs in words, for the terminal, the figures and the pages alike."""
