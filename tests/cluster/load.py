"""Keeps requests in flight while a test disturbs the webhook, and remembers each that went wrong."""

import sys
import threading
from typing import Callable

from cluster import wait_for


class Load:
    """A thread for each sender. A sender takes a number, and returns what it got and what it should have."""

    def __init__(self, senders: list[Callable[[int], tuple[str, str]]]) -> None:
        self.sent, self.lost, self.done = [0] * len(senders), [], threading.Event()
        self.threads = [threading.Thread(target=self._send, args=pair, daemon=True) for pair in enumerate(senders)]

    def _send(self, index: int, sender: Callable[[int], tuple[str, str]]) -> None:
        while not self.done.is_set():
            try:
                got, want = sender(self.sent[index])
                if got != want:
                    self.lost.append(f"sender {index} got {got!r}, not {want!r}")
            except Exception as error:
                self.lost.append(f"sender {index}: {error!r}")
            self.sent[index] += 1

    def advance(self, count: int = 20) -> None:
        """Returns once every sender has finished that many more requests."""
        goals = [sent + count for sent in self.sent]
        wait_for(lambda: all(sent >= goal for sent, goal in zip(self.sent, goals)), "the load to advance", 180)

    def __enter__(self) -> "Load":
        for thread in self.threads:
            thread.start()
        self.advance()
        return self

    def __exit__(self, *_: object) -> None:
        self.done.set()
        for thread in self.threads:
            thread.join()
        print(f"{sum(self.sent)} sent, {len(self.lost)} lost ... ", end="", file=sys.stderr)
        if self.lost:
            raise AssertionError(f"{len(self.lost)} of {sum(self.sent)} requests were lost:\n" + "\n".join(self.lost[:10]))
