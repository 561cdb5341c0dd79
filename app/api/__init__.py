"""The Python interface: one file for each public function or class."""
