"""Files of every kind that we read, as records."""
