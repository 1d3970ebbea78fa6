"""The USPTO's weekly bulk files: where to get them, and how they divide into documents."""
