"""Downloads a taxon from BOLD's v5 API: resolve the name, open a query, fetch its records."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

import requests

from poolbench.downloads.download import BadReply, download, get_json
from poolbench.errors import InputError

MOST_RECORDS = 1_000_000  # BOLD stops there without a word


def download_taxon(taxon: str, api: str, target: Path) -> None:
    try:
        query = _resolve(taxon, api)
        found = get_json(f"{api}/query", {"query": query, "extent": "full"})
        url = f"{api}/documents/{quote(found['query_id'], safe='')}/download?format=tsv"
        download(url, target, lambda path: {"query": query, "records": _records(path)})
    except (requests.RequestException, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"BOLD did not deliver it ({error!r:.300}). Try again later, or export the taxon as "
            "TSV from BOLD's portal and name that file as `path`."
        ) from error


def _resolve(taxon: str, api: str) -> str:
    try:
        reply: Any = get_json(f"{api}/query/preprocessor", {"query": f"tax:{taxon}"})
    except requests.HTTPError as error:
        if error.response is None or error.response.status_code != requests.codes.bad_request:
            raise
        reply = {"successful_terms": []}
    # A name that is no taxon may come back as a record id.
    terms = [term["matched"] for term in reply["successful_terms"]]
    if not (taxa := [term for term in terms if term.startswith("tax:")]):
        raise InputError(f"BOLD knows no taxon {taxon!r}. Check its spelling and capitals.")
    return ";".join(taxa)


def _records(path: Path) -> int:
    with path.open("rb") as file:
        header, records, last = file.readline(), 0, b""
        for line in file:
            if line.strip():
                records, last = records + 1, line
    names = header.strip().split(b"\t")
    if not header.strip() or (b"nuc" in names and not records):
        raise InputError("BOLD has no public record of it.")
    if b"nuc" not in names:
        raise BadReply(f"the reply is not a table of records; it starts {header[:60]!r}")
    if not last.endswith(b"\n") and last.count(b"\t") + 1 < len(names):
        raise BadReply("the table is cut off")
    if records >= MOST_RECORDS:
        raise InputError(
            f"BOLD gives only its first {MOST_RECORDS:,} records. Name a smaller taxon."
        )
    return records
