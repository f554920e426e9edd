"""Changes of a network's structure: more inputs, more neurons, fewer dendrites."""
