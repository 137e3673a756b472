"""Tables with roles: `Dataset`, the benchmark sets and the reader for users' files."""
