"""The records that stored pages and weekly files give. Each is read once, and then waits in one cache."""
