"""Loops around the rules: descent, pruning and evolution."""
