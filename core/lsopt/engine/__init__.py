"""Runs candidates × instances × starts as one batch of episodes, on any device."""
