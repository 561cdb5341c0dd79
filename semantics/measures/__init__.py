"""TextSim in its three forms. The names live here so that listing them loads nothing."""

DEFAULT_MEASURE = "blend"  # the query-side form, and the signals of `ranking`
MEASURE_NAMES = (DEFAULT_MEASURE, "query-side", "paper-a", "paper-b")
