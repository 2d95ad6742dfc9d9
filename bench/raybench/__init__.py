"""Raywright's benchmark: time to equal error, beside Cycles and Mitsuba."""
