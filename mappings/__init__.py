"""What is stored in the cluster: mappings, our fields in a document, and the model store."""
