"""A scenario as it was written: its files, overrides and plug-ins."""
