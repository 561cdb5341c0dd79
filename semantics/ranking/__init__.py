"""The default ranker: TextSim blended with other signals over a window of candidates."""
