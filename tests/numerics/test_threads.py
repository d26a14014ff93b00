import threading

from fnett.numerics.threads import each, using_cores


def test_work_is_spread_once_and_comes_back_in_order():
    both = threading.Barrier(2, timeout=60)

    def work(item):
        both.wait()  # which only two threads at once can pass
        return item, set(each(lambda _: threading.get_ident(), range(4))) == {threading.get_ident()}

    with using_cores(2):
        assert list(each(work, range(6))) == [(item, True) for item in range(6)]
