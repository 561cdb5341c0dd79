"""From text to terms and dictionary entries."""
