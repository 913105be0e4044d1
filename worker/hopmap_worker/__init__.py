"""The job system: durable job records, and the Celery workers that run them."""
