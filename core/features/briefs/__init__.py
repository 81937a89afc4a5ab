"""Briefs and dashboards: one stored list of questions, shown two ways."""
