"""Change detection: breaks, switches, and the episodes that they set aside."""
