"""One thread per core, each with a single-threaded BLAS.

On blocks that fit the cache this beats a threaded BLAS, and it spreads the centring over the cores too.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

A = TypeVar("A")
B = TypeVar("B")
_MANY_CELLS = 2**22
_SMALL_MATRIX = 1000


class _BlasLimit:
    """A BLAS has either one limit for the whole process or one for each thread. Both kinds are set.

    The users of the first kind are counted, and the last one out lifts it. Since threadpoolctl lets no
    thread lift a limit while the one that set it lives, both are done on threads that end at once.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._libraries: Any = None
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
                self._cores, self._libraries = _blas_threads(), _blas()
                self._limiter = _on_a_new_thread(self.limit_this_thread)
            self._users += 1
        try:
            with self.limit_this_thread():
                yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    _on_a_new_thread(self._limiter.restore_original_limits)

    def limit_this_thread(self) -> Any:
        return self._libraries.limit(limits=1)


def _on_a_new_thread(action: Callable[[], B]) -> B:
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(action).result()


def _blas() -> Any:
    return _blas_libraries("scipy.linalg" in sys.modules)


@cache
def _blas_libraries(_with_scipy: bool) -> Any:
    """A controller sees only the libraries loaded before it was made, and SciPy brings one of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _blas_threads() -> int:
    return int(min((each.num_threads for each in _blas().lib_controllers), default=os.cpu_count() or 1))


_limit = _BlasLimit()
cores = _limit.cores
single_threaded_blas = _limit.held


def between_passes(cells: int, size: int) -> AbstractContextManager[None]:
    """For solving a size × size matrix that came from a table of this many cells.

    BLAS's threads gain little on a small matrix, and would then spin on the cores that the next pass needs.
    """
    return single_threaded_blas() if cells > _MANY_CELLS and size <= _SMALL_MATRIX else nullcontext()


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
    with single_threaded_blas(), ThreadPoolExecutor(workers, initializer=_limit.limit_this_thread) as pool:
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
