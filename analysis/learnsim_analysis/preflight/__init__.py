"""What can be told before anything runs: the commands `check` and `new`."""
