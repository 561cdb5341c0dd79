"""Runs the command line as `python -m senserank`."""

from senserank.cli.main import main

main()
