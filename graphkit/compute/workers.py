"""The two places that dask runs tasks: this process's threads, or a cluster's workers."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from graphkit.compute.progress import log
from graphkit.errors import ResourceError

Work = Callable[[], Any]
Watch = Callable[[int], None]  # told how many tasks are done; may raise to give up the rest


class Workers(Protocol):
    threads: int  # of one worker
    memory: int  # bytes, of one worker
    remote: bool

    def run(self, tasks: Sequence[Work], at_once: int, watch: Watch) -> list[Any]:
        """The tasks' results, from running at most `at_once` of them on each worker."""

    def on_each(self, work: Work) -> None: ...


class LocalThreads:
    remote = False

    def __init__(self, threads: int, memory: int):
        self.threads, self.memory = threads, memory

    def run(self, tasks: Sequence[Work], at_once: int, watch: Watch) -> list[Any]:
        if len(tasks) == 1:  # here, where Ctrl-C reaches it
            return [tasks[0]()]
        from dask.threaded import get

        def finished(key: Any, result: Any, graph: Any, state: Any, worker: Any) -> None:
            watch(len(state["finished"]))

        graph = {("task", number): (task,) for number, task in enumerate(tasks)}
        with ThreadPoolExecutor(at_once) as pool:  # leaving it waits for tasks under way
            callbacks = [(None, None, None, finished, None)]
            return list(get(graph, list(graph), pool=pool, callbacks=callbacks))

    def on_each(self, work: Work) -> None:
        work()


class DistributedWorkers:
    remote = True

    def __init__(self, client: Any, threads: int | None, memory: int | None, replenish: Work):
        self._client, self._replenish = client, replenish
        workers = self._wait_for_workers(lambda done: None)
        self.threads = min(filter(None, [threads, *(each["nthreads"] for each in workers)]))
        limits = [memory, *(each["memory_limit"] for each in workers)]
        self.memory = min(filter(None, limits), default=1 << 62)

    def _wait_for_workers(self, watch: Callable[[int], None]) -> list[Any]:
        waited = 0
        while not (workers := self._client.scheduler_info(n_workers=-1)["workers"]):
            if self._client.status != "running":
                raise ResourceError("The dask scheduler is gone. Run again to resume.")
            if waited % 600 == 5:
                log.info("  waiting for a worker to start")
            self._replenish()
            watch(0)
            time.sleep(1)
            waited += 1
        return list(workers.values())

    def run(self, tasks: Sequence[Work], at_once: int, watch: Watch) -> list[Any]:
        from distributed import KilledWorker, wait

        futures: list[Any] = []
        pending: set[Any] = set()
        try:
            while len(futures) < len(tasks) or pending:
                done = len(futures) - len(pending)
                room = at_once * len(self._wait_for_workers(lambda _, done=done: watch(done)))  # type: ignore[misc]
                for task in tasks[len(futures) : done + room]:
                    futures.append(self._client.submit(task, pure=False))
                    pending.add(futures[-1])
                try:
                    ready, pending = wait(pending, timeout=1, return_when="FIRST_COMPLETED")
                except TimeoutError:
                    self._replenish()
                    ready = set()
                for future in ready:
                    future.result()
                watch(len(futures) - len(pending))
            return list(self._client.gather(futures))
        except KilledWorker as error:
            raise ResourceError(
                "Several workers died on the same task, probably for lack of memory or time. "
                "Finished work is kept: give them more, and run again."
            ) from error
        finally:
            self._client.cancel(futures)

    def on_each(self, work: Work) -> None:
        self._client.run(work, on_error="ignore")
