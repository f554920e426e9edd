"""Questions put to a finished run: of its scenario, and of its tables."""
