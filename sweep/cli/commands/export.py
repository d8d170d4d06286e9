from typing import Annotated

from typer import Argument, Option

import sweep
from sweep.cli.options import Json
from sweep.cli.output import print_json


def command(
    directory: Annotated[str, Argument(metavar="DIR", help="A store.")],
    file: Annotated[str, Argument(help="Ends in .parquet or .csv.")],
    everything: Annotated[
        bool, Option("--everything", help="Include the games that only earlier launches asked for.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write a store's rows to one Parquet or CSV file.

    Example: sweep export runs/separation rows.csv
    """
    result = sweep.export(directory, file, everything=everything)
    if as_json:
        print_json(result)
    else:
        print(f"wrote {result['rows']:,} rows to {result['file']}")
