"""Text analysis, disambiguation, fitting and the measures. Knows no search engine."""
