"""Invented patents. A number decides everything about its patent, so nothing is stored."""
