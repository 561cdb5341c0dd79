"""The commands. They import what they need when they run, so `--help` stays quick."""
