"""The Python interface: one file for each public function or class.

The files connection, measure_choice, comparison_model and run_options hold what they share.
"""
