"""A process's own network as data: its weights, its scaling and its answers."""
