"""Grouping documents. The names live here so that listing them loads nothing."""

DEFAULT_ALGORITHM = "spectral"
ALGORITHM_NAMES = (DEFAULT_ALGORITHM, "kmeans", "bisecting")
