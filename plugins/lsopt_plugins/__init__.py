"""The built-in plugins. They use only the public `lsopt` API, as a third party does."""
