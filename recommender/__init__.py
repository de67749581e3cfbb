"""Learning on arrays. Nothing here knows of Django or Celery."""
