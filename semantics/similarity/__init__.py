"""Measures of how alike two texts are. The names live here so that listing them loads nothing."""

DEFAULT_MEASURE = "blend"  # one blend of signals for a query, and another for two documents
DOCUMENT_MEASURES = (
    DEFAULT_MEASURE,
    "paper-a",
    "paper-a-aligned",
    "paper-b",
    "paper-b-aligned",
    "paper-c",
    "tfidf",
    "wordsim",
    "vsm",
    "gvsm",
)
MEASURE_NAMES = (DEFAULT_MEASURE, "query-side", *DOCUMENT_MEASURES[1:])  # those of a search
