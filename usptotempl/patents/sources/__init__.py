"""The user's selection, and how PPUBS, PatFT and saved files list and serve pages."""
