"""Chooses a plan on the earlier rows of a table, and tries it on the later ones."""
