"""One job for each date, a few at a time on each node.

Scrapyd does not say how many jobs it will run at once. Giving a node no more than its slots is what
lets the request rate be divided exactly.
"""

from __future__ import annotations

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from usptotempl.common.errors import UserError
from usptotempl.patents.nodes.journal import Job, Journal
from usptotempl.patents.nodes.node import Node, NodeDown
from usptotempl.patents.runs.console import logged_summary

POLL_SECONDS = 1
PATIENCE = 3  # polls in a row that a node may miss
ROUNDS = 3  # for a date whose log is gone when its job ends
LOG_GONE = "not known: the node kept no log of the job. Set its logs_dir, and raise its jobs_to_keep"


@dataclass
class Schedule:
    """Keeps the nodes busy with one job a date, until each date is complete or given up."""

    dates: list[str]
    nodes: list[Node]  # those that still answer
    journal: Journal
    arguments: list[tuple[str, str]]  # of every job
    requests_per_minute: float  # of all jobs together
    slots: int  # on each node
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        self._missed = dict.fromkeys(self.nodes, PATIENCE - 1)  # a node that misses the first poll is dropped

    def run(self) -> None:
        # Jobs of an interrupted schedule hold their own share of the rate, so they finish first.
        self._work([], 0)
        if not self.nodes:
            raise UserError(
                "No node can take jobs. Start Scrapyd on each, and deploy the project with scrapyd-deploy."
            )
        to_do = [day for day in self.dates if not self.is_complete(day)]
        at_once = min(len(to_do), self.slots * len(self.nodes))
        self.say(f"Scheduling {len(to_do)} of {len(self.dates)} dates, {at_once} at a time.")
        # Scrapyd keeps only its newest logs. Run again, a whole job is answered from its node's store.
        for _ in range(ROUNDS):
            if to_do and self.nodes:
                self._work(list(to_do), self._free_rate() / min(len(to_do), self.slots * len(self.nodes)))
                to_do = [
                    day for day in to_do if (job := self.journal.jobs.get(day)) and job.outcome == LOG_GONE
                ]

    def _free_rate(self) -> float:
        """A job that was not seen to end may still run on its silent node, so its share stays taken."""
        taken = sum(job.requests_per_minute for job in self.journal.jobs.values() if job.outcome is None)
        if not (taken and self.requests_per_minute):
            return self.requests_per_minute
        if taken < self.requests_per_minute:
            self.say(f"Leaving {taken:g} requests a minute to jobs that may still run on silent nodes.")
            return self.requests_per_minute - taken
        self.say("Jobs on silent nodes held the whole rate. Going on at half: see that they have stopped.")
        return self.requests_per_minute / 2

    def is_complete(self, day: str) -> bool:
        """A date's pages are on the node that ran it, so they count only while that node answers."""
        job = self.journal.jobs.get(day)
        return bool(job and job.complete and job.node in {node.url for node in self.nodes})

    def outcome(self, day: str) -> str:
        job = self.journal.jobs.get(day)
        if job is None:
            return "not complete: no node was left to run it"
        if job.node not in {node.url for node in self.nodes}:
            return f"not complete: its node {job.node} does not answer"
        return f"{job.outcome} (on {job.node})"

    def _work(self, waiting: list[str], rate: float) -> None:
        while True:
            for node in list(self.nodes):
                with self._counting_misses(node):
                    self._collect(node)
                    while len(self._running(node)) < self.slots and (day := self._next_for(node, waiting)):
                        self._start(node, day, rate)
                        waiting.remove(day)
            if not self.nodes or not (waiting or any(map(self._running, self.nodes))):
                return
            time.sleep(POLL_SECONDS)

    def _next_for(self, node: Node, waiting: list[str]) -> str | None:
        """A date goes back to the node that has some of its pages already."""
        others = {other.url for other in self.nodes if other is not node}
        elsewhere = {day for day, job in self.journal.jobs.items() if job.node in others}
        return next((day for day in waiting if day not in elsewhere), None)

    def _running(self, node: Node) -> dict[str, Job]:
        return {
            day: job for day, job in self.journal.jobs.items() if job.node == node.url and job.outcome is None
        }

    def _start(self, node: Node, day: str, rate: float) -> None:
        job = Job(node.url, f"{day}-{uuid.uuid4().hex[:8]}", rate)
        node.start(job.id, [("date", day), *self.arguments, ("setting", f"USPTO_REQUESTS_PER_MINUTE={rate}")])
        self.journal.jobs[day] = job
        self.journal.save()

    def _collect(self, node: Node) -> None:
        busy = node.busy_with()
        for day, job in self._running(node).items():
            if job.id in busy:
                continue
            summary = logged_summary((log := node.log(job.id)) or "")
            # Asked twice, since a job is in neither list for a moment as it leaves the queue.
            if summary or job.id not in node.busy_with():
                job.complete = bool(summary and summary["complete"])
                job.outcome = LOG_GONE if log is None else _in_words(summary, node.log_url(job.id))
                self.journal.save()
                self.say(f"{day} ended on {node.url}: {job.outcome}")

    @contextmanager
    def _counting_misses(self, node: Node) -> Iterator[None]:
        try:
            yield
            self._missed[node] = 0
        except NodeDown as error:
            self._missed[node] += 1
            if self._missed[node] >= PATIENCE:
                self.nodes.remove(node)
                self.say(f"Going on without a node: {error}.")


def _in_words(summary: dict[str, Any] | None, log_url: str) -> str:
    if summary is None:
        return f"not complete: the job left no summary in {log_url}"
    counts = f"{summary['extracted']:,} of {summary['expected'] or 0:,} patents"
    if summary["complete"]:
        return f"complete, {counts}"
    faults = [f"{counts}, {summary['partial']} of them partial"]
    faults += [f"missing {gap['number']}: {gap['reason']}" for gap in summary.get("missing", [])[:1]]
    return f"not complete: {summary['error'] or '; '.join(faults)}"
