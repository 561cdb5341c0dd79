"""The local stack: a private OpenSearch and Redis for users who name no cluster."""
