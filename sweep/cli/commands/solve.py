from typing import Annotated

from typer import Option

import sweep
from sweep.cli.options import Json
from sweep.cli.output import print_json


def command(
    n: Annotated[str, Option("-n", help="Experts.")],
    horizon: Annotated[str, Option("-T", help="Rounds.")],
    k: Annotated[str, Option("-k", help="Mistakes allowed to the best expert.")] = "0",
    budget: Annotated[
        str | None, Option(help="Positions to examine; the default, 2e7, takes a minute or two.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find the exact minimax mistakes of deterministic apple tasting with experts.

    If the budget runs out, it prints the bracket found so far.

    Example: sweep solve -n 4 -T 20 -k 2
    """
    result = sweep.solve(n=n, T=horizon, k=k, budget=budget)
    if as_json:
        print_json(result)
        return
    name = "M*(n = {n}, T = {T}, k = {k})".format_map(result)
    if result["value"] is not None:
        print(f"{name} = {result['value']}")
        return
    print(f"{result['low']} <= {name} <= {result['high']}")
    if result["positions"] >= result["budget"]:
        print(f"The budget of {result['budget']:,} positions ran out; raise --budget to go on.")
    else:
        print("The rest of the game is deeper than the solver searches.")
