"""Learning rules: how one step changes the weights."""
