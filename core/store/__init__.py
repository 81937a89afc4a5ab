"""The state database: set-up, migrations and the job queue."""
