"""What a run found, and the HDF5 file that holds it."""
