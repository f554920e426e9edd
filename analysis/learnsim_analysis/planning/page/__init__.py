"""A plan in words and as a page, for a reader who knows none of our terms."""
