"""BOLD's three steps, against a server of our own on loopback."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

import pytest
from helpers import Project, bold_text, specimens

from poolbench.downloads import bold_api, download
from poolbench.errors import InputError

TABLE = bold_text(specimens([12, 8, 5])).encode()


class Bold(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        url = urlsplit(self.path)
        match url.path, dict(parse_qsl(url.query)):
            case "/api/query/preprocessor", {"query": "tax:Aus bus"}:
                self.reply({"successful_terms": [{"matched": "tax:species:Aus bus"}]})
            case "/api/query/preprocessor", {"query": "tax:Record"}:
                self.reply({"successful_terms": [{"matched": "ids:processid:Record"}]})
            case "/api/query/preprocessor", _:
                self.reply({"successful_terms": [], "failed_terms": [{}]}, 400)
            case "/api/query", {"query": "tax:species:Aus bus", "extent": "full"}:
                self.reply({"query_id": "eA/b+c=="})
            case "/api/documents/eA%2Fb%2Bc%3D%3D/download", {"format": "tsv"}:
                self.reply(*(self.server.faults.pop(0) if self.server.faults else [TABLE]))
            case _:
                self.reply(b"", 404)

    def reply(self, body, status=200, promised=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", promised or len(body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(serve):
    server = serve(Bold)
    server.api = f"{server.address}/api"
    return server


FAULTS = {
    "busy": (b"", 503),
    "an error page": (b"<html>Try later</html>\n",),
    "a dropped connection": (TABLE[: TABLE.index(b"P9-20")], 200, len(TABLE)),
    "a table that ends in a row": (TABLE[:1000],),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried_and_a_lasting_one_leaves_no_file(server, tmp_path, fault):
    server.faults += [FAULTS[fault]] * (2 * download.ATTEMPTS - 1)
    with pytest.raises(InputError, match="name that file as `path`"):
        bold_api.download_taxon("Aus bus", server.api, tmp_path / "aus.tsv")
    assert not list(tmp_path.iterdir())

    bold_api.download_taxon("Aus bus", server.api, tmp_path / "aus.tsv")
    assert (tmp_path / "aus.tsv").read_bytes() == TABLE
    record = json.loads((tmp_path / "aus.tsv.json").read_text())
    assert (record["sha256"], record["records"]) == (hashlib.sha256(TABLE).hexdigest(), 25)


@pytest.mark.parametrize(
    "taxon, reply, message",
    [
        ("Auss", TABLE, "knows no taxon 'Auss'"),
        ("Record", TABLE, "knows no taxon 'Record'"),
        ("Aus bus", TABLE.splitlines()[0], "no public record"),
        ("Aus bus", TABLE, "only its first 25 records"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_retrying_cannot_mend_is_named(server, tmp_path, monkeypatch, taxon, reply, message):
    monkeypatch.setattr(bold_api, "MOST_RECORDS", 25)
    server.faults.append([reply])
    with pytest.raises(InputError, match=message):
        bold_api.download_taxon(taxon, server.api, tmp_path / "aus.tsv")
    assert not list(tmp_path.iterdir())


def test_the_rule_downloads_a_taxon_once(server, tmp_path):
    config = {
        "mirrors": {"bold": server.api},
        "datasets": {"aus": {"format": "bold", "taxon": "Auss"}},
        "experiments": [{"name": "study", "datasets": "aus", "pooling": "max"}],
    }
    project = Project(tmp_path, config)
    output = project.run("download", succeeds=False)
    assert "BOLD knows no taxon 'Auss'" in "".join(output.splitlines()[-3:])
    assert "Traceback" not in output

    config["datasets"]["aus"]["taxon"] = "Aus bus"
    project.run("download")
    assert not (tmp_path / "results").exists()
    config["mirrors"]["bold"] += "/moved"
    project.run("--until", "prepare")
    assert project.audit("aus")["records"] == 25
    assert len(server.requests) == 1 + 3
