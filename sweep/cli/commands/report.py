from typing import Annotated

from typer import Argument

import sweep
from sweep.cli.options import Json
from sweep.cli.output import print_json
from sweep.cli.verdicts import print_claims


def command(
    directory: Annotated[str, Argument(help="The store that `sweep launch` wrote.")],
    as_json: Json = False,
) -> None:
    """Write a store's report.html, with its figures as PDF and SVG and its fits as LaTeX and CSV.

    Example: sweep report runs/separation
    """
    result = sweep.report(directory)
    if as_json:
        print_json(result)
        return
    print_claims(result["claims"])
    print(f"report: {result['report']}")
