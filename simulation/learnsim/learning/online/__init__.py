"""Small updates of a network's weights, one after another."""
