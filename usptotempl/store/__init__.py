"""What is kept in the output folder: the pages, the template model, and each run's files."""
