"""Talking to the search engine: connections, retries and errors."""
