"""Short, repeatable pieces of a job, and the threads or Celery workers that do them."""
