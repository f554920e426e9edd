"""What a run will do and take, worked out without simulating it."""
