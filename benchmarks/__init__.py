"""Speed and memory targets, each a ratio within one run. Run them on an idle machine."""
