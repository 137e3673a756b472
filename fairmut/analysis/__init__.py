"""From stored scores to the book's numbers. Private: it serves the notebooks."""
