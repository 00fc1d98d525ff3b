"""What a good engineer would write in statbook's place: the fastest library for each job, behind plain FastAPI."""
