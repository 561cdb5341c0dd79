"""Reading files, sampling them, and writing enriched documents."""
