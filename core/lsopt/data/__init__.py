"""Instances: generated, read from files or given as objects, and split into sets."""
