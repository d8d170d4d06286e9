"""One actor per CPU of the cluster, hired as nodes come and replaced as they die."""

import pickle
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.exceptions import ActorUnavailableError, RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

import sweep
from sweep.errors import InputError, SweepError
from sweep.run import blackbox
from sweep.run.actor import Briefing, actor_class
from sweep.run.blackbox import Wreck
from sweep.run.schedule import Schedule
from sweep.run.shards import Failure, Outcome, Shard, Span, Timing, timeout_error

POLL_SECONDS = 0.1
CENSUS_SECONDS = 1.0
PATIENCE_SECONDS = 30.0
"""For a dead worker's node to answer, and for a first worker before the wait is reported."""
SCALE_UP_SECONDS = 300.0
"""With this much work left for each CPU, spare actors wait, which makes an autoscaler add nodes."""
MAX_DEATHS = 3
"""A game that was in play at this many unexplained deaths is taken to be their cause."""


@dataclass(eq=False)
class _Hand:
    """An actor. It is starting until it has a node, and is then idle or holds a shard."""

    actor: Any
    node: str = ""
    box: str = ""
    shard: Shard = field(default_factory=list)


class Pool:
    def __init__(self, briefing: Briefing, limit: int | None, say: Callable[[str], None]) -> None:
        self._limit, self._timeout, self._say = limit, briefing.timeout, say
        self._briefing, self._class = ray.put(pickle.dumps(briefing)), actor_class()
        self._hands: list[_Hand] = []
        self._calls: dict[Any, _Hand] = {}
        self._inquests: dict[Any, tuple[Shard, float]] = {}
        self._deaths: Counter[tuple[int, int]] = Counter()
        self._refused: dict[str, str] = {}
        self._failed_starts = 0
        self._next_census = 0.0
        self._complain_at = time.monotonic() + PATIENCE_SECONDS

    @property
    def workers(self) -> int:
        return sum(bool(hand.node) for hand in self._hands)

    @property
    def busy(self) -> bool:
        return any(hand.shard for hand in self._hands)

    def deal(self, schedule: Schedule) -> None:
        """Hire or dismiss, and give every idle actor a shard."""
        if time.monotonic() >= self._next_census:
            self._staff(schedule)
            self._next_census = time.monotonic() + CENSUS_SECONDS
        for hand in self._hands:
            if hand.node and not hand.shard:
                hand.shard = schedule.deal(len(self._hands))
                if not hand.shard:
                    break
                self._calls[hand.actor.play.remote(hand.shard)] = hand

    def collect(self) -> list[Outcome]:
        """What has come back, after a short wait if nothing has."""
        refs = [*self._calls, *self._inquests]
        if not refs:
            time.sleep(POLL_SECONDS)
            return []
        ray.wait(refs, timeout=POLL_SECONDS)
        ready, _ = ray.wait(refs, num_returns=len(refs), timeout=0)
        overdue = [ref for ref, (_, due) in self._inquests.items() if time.monotonic() > due]
        return [
            self._answer(ref) if ref in self._calls else self._verdict(ref)
            for ref in dict.fromkeys([*ready, *overdue])
        ]

    def close(self) -> None:
        for hand in [*self._hands]:
            self._dismiss(hand)

    def _staff(self, schedule: Schedule) -> None:
        nodes = [n for n in ray.nodes() if n["Alive"] and n["NodeID"] not in self._refused]
        cpus = sum(int(node["Resources"].get("CPU", 0)) for node in nodes)
        if self._refused and not cpus:
            raise InputError(f"no worker can play: {'; '.join(self._refused.values())}")
        if self.workers:
            self._complain_at = time.monotonic() + PATIENCE_SECONDS
        elif time.monotonic() > self._complain_at:
            self._say(f"still waiting for a worker; the cluster has {cpus} CPUs, free or not")
            self._complain_at = float("inf")
        spare = cpus if schedule.seconds_left() > SCALE_UP_SECONDS * cpus else 0
        wanted = min(max(1, cpus + spare), self._limit or schedule.unsettled, schedule.unsettled)
        idle = sorted((hand for hand in self._hands if not hand.shard), key=lambda h: bool(h.node))
        for hand in idle[: max(0, len(self._hands) - wanted)]:
            # Among those that are starting, we cannot tell which ones the cluster has room for.
            if hand.node or self.workers >= wanted:
                self._dismiss(hand)
        elsewhere = {"ray.io/node-id": f"!in({','.join(self._refused)})"} if self._refused else None
        while len(self._hands) < wanted:
            hand = _Hand(self._class.options(label_selector=elsewhere).remote())
            self._hands.append(hand)
            self._calls[hand.actor.greet.remote(sweep.__version__, self._briefing)] = hand

    def _dismiss(self, hand: _Hand) -> None:
        ray.kill(hand.actor)
        self._hands.remove(hand)
        self._calls = {ref: other for ref, other in self._calls.items() if other is not hand}

    def _answer(self, ref: Any) -> Outcome:
        hand = self._calls.pop(ref)
        try:
            answer = ray.get(ref)
        except RayError as error:
            return self._mourn(hand, error)
        if hand.shard:
            hand.shard = []
            return answer  # type: ignore[no-any-return]
        node, name, hand.box, refusal = answer
        if refusal is None:
            hand.node, self._failed_starts = node, 0
        else:
            self._dismiss(hand)
            if node not in self._refused:
                self._refused[node] = f"refused the node {name}, id {node[:8]}: {refusal}"
                self._say(self._refused[node])
        return Outcome()

    def _mourn(self, hand: _Hand, error: RayError) -> Outcome:
        self._dismiss(hand)
        self._next_census = 0.0
        if not hand.shard:
            self._failed_starts += 1
            if not self.workers and self._failed_starts >= MAX_DEATHS * (len(self._hands) + 1):
                raise SweepError(f"workers keep dying as they start: {error}")
        elif isinstance(error, ActorUnavailableError):
            self._say("lost touch with a worker; its games will be played again")
            return _retry(hand.shard)
        else:
            there = NodeAffinitySchedulingStrategy(hand.node, soft=False)
            recover = ray.remote(blackbox.recover).options(num_cpus=0, scheduling_strategy=there)
            due = time.monotonic() + PATIENCE_SECONDS
            self._inquests[recover.remote(hand.box)] = hand.shard, due
        return Outcome()

    def _verdict(self, ref: Any) -> Outcome:
        """A dead worker's shard is played again, but for the game that killed it, if one did."""
        shard, _ = self._inquests.pop(ref)
        try:
            wreck: Wreck | None = ray.get(ref, timeout=POLL_SECONDS)
        except RayError:
            wreck = None  # the node went with it
        if wreck and (error := self._blame(wreck)):
            seconds = self._timeout if self._timeout and wreck.timed_out else 0.0
            return _retry(shard, Failure(wreck.entry, wreck.replicate, error), seconds)
        self._say("a worker died; its games will be played again")
        return _retry(shard)

    def _blame(self, wreck: Wreck) -> str | None:
        if wreck.timed_out:
            return timeout_error(self._timeout) + wreck.where
        if wreck.crash:
            return f"crashed its process: {wreck.crash}{wreck.where}"
        self._deaths[game := (wreck.entry, wreck.replicate)] += 1
        if self._deaths[game] >= MAX_DEATHS:
            return f"crashed its process {MAX_DEATHS} times: it exits, or runs out of memory"
        return None


def _retry(shard: Shard, failure: Failure | None = None, seconds: float = 0.0) -> Outcome:
    spans = [span for span, _ in shard]
    if failure is None:
        return Outcome(unplayed=spans)
    rest: list[Span] = []
    for span in spans:
        if span.entry == failure.entry and span.start <= failure.replicate < span.stop:
            rest += [
                span._replace(stop=failure.replicate),
                span._replace(start=failure.replicate + 1),
            ]
        else:
            rest.append(span)
    unplayed = [span for span in rest if span.games]
    return Outcome(None, [failure], unplayed, [Timing(failure.entry, 1, seconds)])
