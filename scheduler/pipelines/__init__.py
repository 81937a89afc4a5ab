"""Pipelines: ordered SQL steps that rebuild tables on a timetable, as their owner."""
