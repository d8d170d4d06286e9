from typing import Annotated, Any

from typer import Argument, Option

import sweep
from sweep.cli.options import Json, Plugins, Settings, settings
from sweep.cli.output import print_json, print_table

_ROWS_PRINTED = 24


def command(
    algorithm: Annotated[str, Argument(help="The learner; see `sweep list`.")],
    n: Annotated[str, Option("-n", help="Experts.")],
    horizon: Annotated[str, Option("-T", help="Rounds.")],
    k: Annotated[str, Option("-k", help="Mistakes allowed to the best expert.")] = "0",
    out: Annotated[
        str | None, Option(metavar="FILE", help="Write the witness, as .csv or .parquet.")
    ] = None,
    plot: Annotated[
        str | None, Option(metavar="FILE", help="Its .png, .svg or .pdf [a PNG beside --out].")
    ] = None,
    budget: Annotated[
        str | None, Option(help="Rounds to simulate, such as 1e8 or 1000*T [about a minute's].")
    ] = None,
    seed: Annotated[str, Option(help="The root seed.")] = "0",
    feedback: Annotated[str | None, Option(help="apple, full or bandit.")] = None,
    pairs: Settings = None,
    plugins: Plugins = None,
    workers: Annotated[int | None, Option(help="One per core by default; 0 needs no Ray.")] = None,
    address: Annotated[str | None, Option(help="Join a Ray cluster: HOST:PORT or auto.")] = None,
    as_json: Json = False,
) -> None:
    """Search for the stream on which a learner makes the most mistakes.

    Example: sweep attack dt_expat -n 16 -T 4096 -k 64 --out witness.csv
    """
    result = sweep.attack(
        algorithm,
        n=n,
        T=horizon,
        k=k,
        out=out,
        plot=plot,
        budget=budget,
        seed=seed,
        feedback=feedback,
        overrides=settings(pairs),
        plugins=plugins or (),
        workers=workers,
        address=address,
    )
    if as_json:
        print_json(result)
        return
    _print_stream(result["stream"])
    print()
    print(*_findings(result), sep="\n")
    if result["witness"]:
        print(f"witness: {result['witness']}\nreplay:  {result['replay']}")
    if result["plot"]:
        print(f"plot:    {result['plot']}")


def _print_stream(stream: list[dict[str, Any]]) -> None:
    shown = stream[:_ROWS_PRINTED]
    lines = [(row["repeats"], row["label"], " ".join(row["speakers"]) or "nobody") for row in shown]
    print_table(("rounds", "label", "who says 1"), lines)
    if len(stream) > len(shown):
        print(f"and {len(stream) - len(shown):,} more rows")


def _findings(result: dict[str, Any]) -> list[str]:
    count = f"{result['mistakes']} mistakes"
    if result["replicates"] > 1:
        count = "{mistakes:.1f} +/- {standard_error:.1f} mistakes, on {replicates} fresh seeds,"
        count = count.format_map(result)
    best = f"the best expert makes {result['best_mistakes']}"
    lines = [f"{result['algorithm']} makes {count} in {result['T']} rounds; {best}."]
    if result["exhaustive"]:
        lines.append("The search was exhaustive: no stream gives more.")
    elif result["mistakes"] == result["T"]:
        lines.append("That is every round, so no stream gives more.")
    else:
        lines.append(f"A worse stream may exist: {result['obstacle']}.")
    if result["bound"] is None:
        lines.append("It declares no bound.")
    elif result["bound_broken"]:
        lines.append(f"This breaks its declared bound of {result['bound']:.1f}.")
    elif result["mistakes"] > result["bound"]:
        lines.append(
            f"This is above its bound of {result['bound']:.1f}, but within sampling error."
        )
    else:
        lines.append(f"This is within its declared bound of {result['bound']:.1f}.")
    return lines
