"""`senserank serve`: an HTTP server in front of the cluster."""
