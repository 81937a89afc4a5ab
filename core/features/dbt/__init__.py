"""Definitions from a dbt project, and a review of its last run. Sayso reads what dbt wrote, and never runs it."""
