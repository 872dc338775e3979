"""Training and testing one method."""
