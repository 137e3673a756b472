"""What each command of the command line does. Each module's `run` returns the exit status."""
