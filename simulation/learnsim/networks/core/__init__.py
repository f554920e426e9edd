"""The one form of network, and the passes that evaluate it."""
