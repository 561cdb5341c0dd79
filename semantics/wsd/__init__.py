"""Word sense disambiguation: choosing which WordNet sense each word has."""
