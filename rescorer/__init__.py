"""Finding candidates, rescoring them and explaining the scores."""
