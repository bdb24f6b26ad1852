from functools import partial

from graphkit.core.compute.workers import LocalThreads


def test_local_tasks_start_in_their_order():
    started = []
    tasks = [partial(started.append, number) for number in range(30)]
    LocalThreads(threads=2, memory=1 << 30).run(tasks, at_once=2, watch=lambda done: None)
    assert sorted(started) == list(range(30))
    # The other thread may be holding one earlier task, however long.
    assert all(place >= number - 1 for place, number in enumerate(started))
