"""Records read again from the store, offline."""
