"""What a study asks for: its file, its design, and the checked points that come of them."""
