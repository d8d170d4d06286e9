"""Settles a script's labels, so that its target errs at most k times."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sweep.game import Chunk, Reply
from sweep.worst_case.script import Script, Stretch


def blindly(script: Script, T: int, k: int) -> Script:
    """Without seeing the learner: keep the script's labels while k lasts, then the target's."""
    settled = []
    for speakers, label, repeats in script.stretches:
        advice = int(script.target in speakers)
        kept = repeats if label == advice else min(repeats, k)
        k -= kept * (label != advice)
        settled += [Stretch(speakers, label, kept), Stretch(speakers, advice, repeats - kept)]
    return script.with_stretches(settled, T)


class Ending(NamedTuple):
    """How a rehearsal against a deterministic learner is best turned into a stream."""

    mistakes: int
    """The learner's mistakes in the rounds that are kept."""
    target: int
    rounds: int
    """The rounds kept: those before the taste that would overspend k. Silence follows."""
    spare: int
    """What the tastes leave of k."""


def best_ending(script: Script, chunk: Chunk, reply: Reply, k: int) -> Ending:
    """The better of two targets: the script's own, and the best of those that last to the end."""
    own = ending_for(script, reply, script.target, k)
    lengths, groups = chunk.stops - chunk.starts, len(script.sizes)
    untasted = chunk.repeats - reply.tastes
    charges = np.repeat(reply.tastes * (1 - 2 * chunk.labels), lengths)
    errors = reply.tastes @ chunk.labels + np.bincount(chunk.groups, charges, groups)
    ones = np.bincount(chunk.groups, np.repeat(untasted, lengths), groups)
    gains = np.where(errors <= k, np.minimum(ones + k - errors, untasted.sum()), -1)
    rival = int(gains.argmax())
    mistakes = int(reply.tastes @ (1 - chunk.labels) + gains[rival])
    if gains[rival] >= 0 and mistakes > own.mistakes:
        return Ending(mistakes, rival, reply.rounds, k - int(errors[rival]))
    return own


def ending_for(script: Script, reply: Reply, target: int, k: int) -> Ending:
    mistakes = rounds = tasted = passed_zeros = 0
    for stretch, tastes in zip(script.stretches, reply.tastes.tolist(), strict=True):
        speakers, label, repeats = stretch
        says = target in speakers
        overspent = says != label and tastes > k
        if overspent:
            tastes, repeats = k, int(reply.taste_rounds[tasted + k]) - rounds
        if says != label:
            k -= tastes
        if label == 0:
            mistakes += tastes
        if says:
            mistakes += repeats - tastes
        else:
            passed_zeros += repeats - tastes
        rounds, tasted = rounds + repeats, tasted + tastes
        if overspent:
            break
    return Ending(mistakes + min(k, passed_zeros), target, rounds, k)


def in_hindsight(script: Script, reply: Reply, ending: Ending, T: int) -> Script:
    """Tastes keep the labels that they were shown. Other rounds are 1 wherever k allows."""

    def settle() -> Iterator[Stretch]:
        start, spare = 0, ending.spare
        for speakers, label, repeats in script.stretches:
            stop = min(start + repeats, ending.rounds)
            first, last = np.searchsorted(reply.taste_rounds, [start, stop])
            for taste in [*reply.taste_rounds[first:last].tolist(), stop]:
                ones = passed = taste - start
                if ending.target not in speakers:
                    ones = min(passed, spare)
                    spare -= ones
                yield Stretch(speakers, 1, ones)
                yield Stretch(speakers, 0, passed - ones)
                yield Stretch(speakers, label, int(taste < stop))
                start = min(taste + 1, stop)

    return script._replace(target=ending.target).with_stretches(settle(), T)
