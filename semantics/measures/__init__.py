"""TextSim in its three forms. The names live here so that listing them loads nothing."""

DEFAULT_MEASURE = "query-side"
MEASURE_NAMES = (DEFAULT_MEASURE, "paper-a", "paper-b")
