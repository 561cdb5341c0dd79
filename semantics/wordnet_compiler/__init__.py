"""Downloading WordNet and SemCor, and compiling them into arrays once."""
