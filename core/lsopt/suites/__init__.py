"""Grids of methods, problems and seeds, on one machine or a cluster."""
