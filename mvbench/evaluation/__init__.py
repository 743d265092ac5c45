"""Scores as one data frame, and the ranks and tests that follow from it. Nothing here formats."""
