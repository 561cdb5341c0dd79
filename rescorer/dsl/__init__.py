"""Rescoring the searches that an application sends in query DSL. No I/O happens here."""
