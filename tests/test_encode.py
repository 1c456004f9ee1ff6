"""ENCODE's names and files, from a server of our own on loopback."""

import gzip
import hashlib
import json
from http.server import BaseHTTPRequestHandler

import pytest
import yaml
from helpers import REPOSITORY, Project, narrow_peaks, small_genome, two_bit, zeng_text

from poolbench.cli import main
from poolbench.downloads import download
from poolbench.downloads.encode import fetch
from poolbench.errors import InputError

NAMES = ["wgEncodeAwgTfbsUwHepg2CtcfUniPk", "wgEncodeAwgTfbsUwK562CtcfUniPk"]
CONTENT = {
    "zeng": zeng_text(1, 100).encode(),
    "peaks": gzip.compress(narrow_peaks().encode()),
    "genome": two_bit(small_genome()),
}
SITE = {"/hg19.2bit": CONTENT["genome"], "/parked/": b"<html>For sale</html>"}
for source, ending in ("zeng", "/"), ("peaks", ".narrowPeak.gz"):
    links = (f'<a href="{name}{ending}">{name[:20]}..&gt;</a>' for name in NAMES * 2)
    SITE[f"/{source}/"] = f"<html>{''.join(links)}</html>".encode()
for name in NAMES:
    SITE[f"/peaks/{name}.narrowPeak.gz"] = CONTENT["peaks"]
    SITE[f"/zeng/{name}/train.data"] = CONTENT["zeng"]
    SITE[f"/zeng/{name}/test.data"] = zeng_text(2, 20).encode()


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        body = self.server.faults.pop(0) if self.server.faults else SITE.get(self.path)
        self.send_response(404 if body is None else 200)
        if self.path.endswith(".gz"):
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()  # with no length, so that only the content can show a cut
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def server(serve):
    return serve(Site)


@pytest.mark.parametrize("kind", CONTENT)
@pytest.mark.parametrize("fault", ["an error page", "cut off", "empty"])
def test_a_bad_reply_is_retried_then_refused_with_the_other_choice(server, tmp_path, kind, fault):
    whole, target = CONTENT[kind], tmp_path / ("hg19.2bit" if kind == "genome" else "file")
    bad = {"an error page": b"<html>Gone away</html>\n", "cut off": whole[:-12], "empty": b""}
    server.faults += [bad[fault]] * (2 * download.ATTEMPTS - 1) + [whole]
    with pytest.raises(InputError, match="format: peaks" if kind == "zeng" else "format: zeng"):
        fetch(kind, server.address, target)
    assert not list(tmp_path.iterdir())

    fetch(kind, server.address, target)
    assert target.read_bytes() == whole
    record = json.loads(target.with_name(f"{target.name}.json").read_text())
    assert record["sha256"] == hashlib.sha256(whole).hexdigest()


@pytest.mark.parametrize("source", ["zeng", "peaks"])
def test_the_study_runs_from_the_sources_own_listing(server, tmp_path, monkeypatch, source):
    config = yaml.safe_load((REPOSITORY / "config/studies/expectation_encode.yaml").read_text())
    config["datasets"]["encode"]["format"] = source
    config["mirrors"] = {key: f"{server.address}/{key}/" for key in ("zeng", "peaks")}
    config["mirrors"]["genome"] = f"{server.address}/hg19.2bit"
    project = Project(tmp_path, config)
    assert "poolbench encode-names" in project.run("--dry-run", succeeds=False)
    assert not server.requests

    monkeypatch.chdir(tmp_path)
    main(["encode-names", source])
    assert (tmp_path / "resources/encode/names.txt").read_text().split() == NAMES
    project.run("download")
    assert not (tmp_path / "results").exists()
    project.run("--until", "prepare")
    assert [project.audit(name)["records"] for name in NAMES] == [120, 120]
    assert len(server.requests) == len(set(server.requests)) == (5 if source == "zeng" else 4)


@pytest.mark.parametrize("folder", ["parked", "gone"])
def test_a_listing_without_names_keeps_the_old_file(server, tmp_path, folder):
    (tmp_path / "names").write_text("mine")
    mirror = f"{server.address}/{folder}"
    with pytest.raises(SystemExit, match="format: peaks"):
        main(["encode-names", "zeng", "--mirror", mirror, "-o", str(tmp_path / "names")])
    assert (tmp_path / "names").read_text() == "mine"
