"""Small random changes to a script, for what no strategy's parameters express."""

from collections.abc import Callable
from random import Random

from sweep.worst_case.script import Script, Stretch

_Rows = list[Stretch]


def edited(script: Script, T: int, rng: Random) -> Script:
    """A script one or a few changes away."""
    while True:
        if rng.random() < 0.15:
            script = rng.choice(_OF_GROUPS)(script, rng)
        else:
            rows = list(script.stretches)
            rng.choice(_OF_ROWS)(rows, _somewhere(rows, rng), script, rng)
            script = script.with_stretches(rows, T)
        if rng.random() < 0.7:
            return script


def _somewhere(rows: _Rows, rng: Random) -> int:
    """Any row, or one in proportion to its rounds."""
    weights = [row.repeats for row in rows] if rng.random() < 0.5 else None
    return rng.choices(range(len(rows)), weights)[0]


def _some(most: int, rng: Random) -> int:
    """From 1 to `most`, on a log scale."""
    return max(1, min(most, int((most + 1) ** rng.random())))


def _lengthen(rows: _Rows, i: int, rounds: int) -> None:
    rows[i] = rows[i]._replace(repeats=rows[i].repeats + rounds)


def _move_rounds(rows: _Rows, i: int, script: Script, rng: Random) -> None:
    rounds = _some(rows[i].repeats, rng)
    _lengthen(rows, _somewhere(rows, rng), rounds)
    _lengthen(rows, i, -rounds)


def _trim_span(rows: _Rows, i: int, script: Script, rng: Random) -> None:
    """Take a few rounds from each row of a span, or add a few, and let one row make up for it."""
    change, other = rng.choice((-1, 1)) * _some(rows[i].repeats, rng), _somewhere(rows, rng)
    for j in range(i, min(len(rows), i + _some(2 * len(rows), rng))):
        step = min(max(change, -rows[j].repeats), rows[other].repeats)
        _lengthen(rows, j, step)
        _lengthen(rows, other, -step)


def _drop(rows: _Rows, i: int, script: Script, rng: Random) -> None:
    _lengthen(rows, _somewhere(rows, rng), rows[i].repeats)
    del rows[i]


def _move_row(rows: _Rows, i: int, script: Script, rng: Random) -> None:
    rows.insert(rng.randrange(len(rows)), rows.pop(i))


def _alter(rows: _Rows, i: int, script: Script, rng: Random) -> None:
    """Change the label or the speakers of a row, or of its first or last rounds."""
    speakers, label, repeats = rows[i]
    group = rng.choice([script.target, rng.randrange(len(script.sizes)), *speakers[:1]])
    toggled = tuple(sorted({*speakers} ^ {group}))
    changes = [(speakers, 1 - label), (toggled, label), ((group,), label), rng.choice(rows)[:2]]
    part = rng.choice((repeats, _some(repeats, rng)))
    halves = [Stretch(*rng.choice(changes), part), Stretch(speakers, label, repeats - part)]
    rows[i : i + 1] = halves[:: rng.choice((1, -1))]


def _interleave(rows: _Rows, i: int, script: Script, rng: Random) -> None:
    """Play a span twice, at half the length."""
    span = rows[i : i + 1 + _some(len(rows), rng)]
    first = [row._replace(repeats=row.repeats // 2) for row in span]
    second = [row._replace(repeats=row.repeats - row.repeats // 2) for row in span]
    rows[i : i + len(span)] = first + second


def _retarget(script: Script, rng: Random) -> Script:
    return script._replace(target=rng.randrange(len(script.sizes)))


def _move_experts(script: Script, rng: Random) -> Script:
    sizes = list(script.sizes)
    giver, taker = rng.choices(range(len(sizes)), sizes)[0], rng.randrange(len(sizes))
    experts = _some(sizes[giver], rng) if sizes[giver] > 1 else 0
    experts -= experts == sizes[giver]
    sizes[giver] -= experts
    sizes[taker] += experts
    return script._replace(sizes=tuple(sizes))


def _split_group(script: Script, rng: Random) -> Script:
    sizes = script.sizes
    j = rng.choices(range(len(sizes)), sizes)[0]
    if sizes[j] == 1:
        return script
    part = _some(sizes[j] - 1, rng)
    halves = (part, sizes[j] - part)[:: rng.choice((1, -1))]

    def renumbered(speakers: tuple[int, ...]) -> tuple[int, ...]:
        return (*(g for g in speakers if g <= j), *(g + 1 for g in speakers if g >= j))

    return Script(
        (*sizes[:j], *halves, *sizes[j + 1 :]),
        script.target + (script.target > j),
        tuple(row._replace(speakers=renumbered(row.speakers)) for row in script.stretches),
    )


_OF_ROWS: tuple[Callable[[_Rows, int, Script, Random], None], ...]
_OF_ROWS = (*[_move_rounds, _alter] * 3, _trim_span, _drop, _move_row, _interleave)
_OF_GROUPS = (_retarget, _move_experts, _split_group)
