"""Runs candidates × instances × starts as one batch, on any device."""
