"""Results as text, as JSON and as TREC runs."""
