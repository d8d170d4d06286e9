import math
import textwrap
from typing import Annotated

from typer import Argument, Option

import sweep
from sweep.cli.options import Json, Settings, settings
from sweep.cli.output import print_json, print_table

_TREES = {
    "ldim": "A shattered Littlestone tree; an edge is the true label:",
    "bldim": "A shattered bandit tree; an edge is a wrong guess:",
    "d1": "The left edge of a shattered width-1 tree:",
}


def command(
    hypothesis_class: Annotated[
        str, Argument(metavar="CLASS", help="A family, or a table with a row per hypothesis.")
    ],
    n: Annotated[str | None, Option("-n", help="The family's size; by default 16.")] = None,
    k: Annotated[str, Option("-k", help="The k of D_1^(k).")] = "0",
    width: Annotated[str, Option(metavar="W", help="Give D_1 to D_W.")] = "2",
    levels: Annotated[str | None, Option(help="Draw this many levels of each tree.")] = None,
    pairs: Settings = None,
    as_json: Json = False,
) -> None:
    """Measure a class: Ldim, BLdim, D_w, witness trees, and whether it is easy or hard.

    Example: sweep dims hamming_ball -n 10^9 --set d=2 -k 3
    """
    found = sweep.dims(
        hypothesis_class, n=n, k=k, width=width, levels=levels, overrides=settings(pairs)
    )
    if as_json:
        print_json(found)
        return
    if found["hypotheses"] == math.inf:
        found["hypotheses"] = "2^1023 or more"
    titles = {"ldim": "Ldim", "bldim": "BLdim", "d1_k": f"D_1^({found['k']})"}
    rows = [(key, found[key]) for key in ("class", "n", "hypotheses", "instances", "labels")]
    rows.append(("largest projection", found["projection"]))
    for name, (low, high) in found["bounds"].items():
        rows.append((titles.get(name, f"D_{name[1:]}"), low if low == high else f"{low} to {high}"))
    rows += [("effective width", found["effective_width"]), ("verdict", found["verdict"])]
    print_table((), [row for row in rows if row[1] is not None])
    for note in found["notes"]:
        print("\n" + textwrap.fill(note, 100))
    for name, tree in found["witness"].items():
        print(f"\n{_TREES[name]}\n{tree}")
