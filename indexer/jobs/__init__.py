"""What the commands do: each job cuts its work into batches for the workers."""
