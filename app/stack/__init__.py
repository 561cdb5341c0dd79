"""The local stack: a private OpenSearch for users who name no cluster."""
