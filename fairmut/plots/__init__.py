"""The figures of the book and of the audit's report. Each function returns a `Figure`."""
