"""The backend for NVIDIA GPUs. It starts from the CPU's LLVM module, and gives each lane a thread.

`ptx.py` has the steps in order, and docs/gpu.md the idea.
"""
