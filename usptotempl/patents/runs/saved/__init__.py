"""A run over files on disk."""
