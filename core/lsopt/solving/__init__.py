"""The search for the best solution of one instance."""
