"""What both halves need: errors for the user, files, the output folder, processes and wording."""
