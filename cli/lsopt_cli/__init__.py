"""The `lsopt` command: click and rich over the Python API."""
