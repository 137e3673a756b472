"""Verdicts and a report on a user's own data and model."""
