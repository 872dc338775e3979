"""Finding plugins, and checking the specs and arguments that name them."""
