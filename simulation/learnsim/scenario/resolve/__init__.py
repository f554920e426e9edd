"""From a draft to a checked scenario, one stage at a time."""
