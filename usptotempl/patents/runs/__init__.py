"""A run: what became of each listed patent or saved file, the verdict, and the run's folder."""
