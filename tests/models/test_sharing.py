import threading
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import count

from bot.models.sharing import AUDIT_PATIENCE_SECONDS, ChatFirstLock


def audit_pass(lock):
    with lock.for_audit(threading.Event()):
        return lock.chat_requests


def test_a_waiting_chat_request_goes_before_the_audit():
    lock = ChatFirstLock(clock=lambda: 0)
    with ThreadPoolExecutor() as pool:
        with lock.chat_queued():
            audit = pool.submit(audit_pass, lock)
            wait([audit], timeout=0.1)
            with lock.for_chat():
                assert not audit.done()
        assert audit.result(10) == 0


def test_a_bot_that_is_never_idle_still_gets_audited():
    ticks = count()
    lock = ChatFirstLock(clock=lambda: next(ticks))
    with ThreadPoolExecutor() as pool, lock.chat_queued():
        assert pool.submit(audit_pass, lock).result(10) == 1
    assert next(ticks) > AUDIT_PATIENCE_SECONDS
