"""A sample of rows whose labels someone re-examines: how it is drawn, read back and counted."""
