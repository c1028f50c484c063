"""One thread per core, each with a single-threaded BLAS.

On blocks that fit the cache this beats a threaded BLAS, and it spreads the centring over the cores too.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

A = TypeVar("A")
B = TypeVar("B")


class _BlasLimit:
    """The limit is process-wide, so its users are counted: only the last one out lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limiter: Any = None
        self._cores = 1

    def cores(self) -> int:
        """As many as BLAS itself would use, so OMP_NUM_THREADS and joblib's limits are honoured."""
        with self._lock:
            return self._cores if self._users else _blas_threads()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._cores = _blas_threads()
                self._limiter = _blas().limit(limits=1)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limiter.restore_original_limits()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _blas_threads() -> int:
    return int(min((library["num_threads"] for library in _blas().info()), default=os.cpu_count() or 1))


_limit = _BlasLimit()
cores = _limit.cores
single_threaded_blas = _limit.held


def in_parallel(function: Callable[[A], B], items: Iterable[A]) -> Generator[B, None, None]:
    """``map`` over the cores, in order, reading only a few items ahead so that memory stays bounded."""
    items = iter(items)
    ahead = deque(islice(items, 2))
    workers = cores() if len(ahead) > 1 else 1
    ahead.extend(islice(items, max(workers // 2 - 1, 0)))
    too_few = len(ahead) <= workers // 2  # BLAS's own threads then make better use of the cores
    items = chain((ahead.popleft() for _ in range(len(ahead))), items)
    if workers == 1 or too_few:
        yield from map(function, items)
        return
    running: deque[Future[B]] = deque()
    with single_threaded_blas(), ThreadPoolExecutor(workers) as pool:
        try:
            for item in items:
                running.append(pool.submit(function, item))
                while len(running) > 2 * workers or (running and running[0].done()):
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()
