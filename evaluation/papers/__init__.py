"""The three papers' experiments, run again."""

EXPERIMENT_NAMES = ("table-2", "key-senses", "sigma", "rank", "methods", "sememes")
