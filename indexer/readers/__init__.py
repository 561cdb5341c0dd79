"""Reads documents from files, with one reader for each format. `corpus` is the way in."""
