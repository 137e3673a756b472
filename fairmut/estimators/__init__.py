"""What it takes to work with anybody's classifier: its signatures, its clones and its inputs."""
