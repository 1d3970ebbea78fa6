"""The patent application: its record, where documents come from, and what is made of them."""
