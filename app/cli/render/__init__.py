"""Turns results into text, JSON and TREC runs. Each file renders one kind of result."""
