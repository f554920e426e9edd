"""Training a network's weights on a batch of records."""
