"""The thread counts of BLAS and torch."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def single_threaded_libraries(with_torch: bool) -> Iterator[None]:
    """BLAS and torch round differently at each thread count, and their threads would spin against ours."""
    import threadpoolctl

    with contextlib.ExitStack() as stack:
        if with_torch:
            import torch

            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(threadpoolctl.threadpool_limits(1, "blas"))
        yield
