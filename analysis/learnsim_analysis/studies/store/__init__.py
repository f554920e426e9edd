"""The folder of a study: its header, its journal of runs, and its tables."""
