"""One module for each function of the Python API that works on a single job."""
