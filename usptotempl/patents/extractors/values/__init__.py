"""One module for each kind of value, which gives it one spelling whatever the source."""
