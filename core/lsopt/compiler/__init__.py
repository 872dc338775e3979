"""Turns plain Python plugin functions into kernels for the CPU, for CUDA, or for a debugger."""
