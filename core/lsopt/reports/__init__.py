"""Leaderboards and figures, made from results."""
