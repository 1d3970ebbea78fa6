"""A run over the USPTO's weekly files."""
