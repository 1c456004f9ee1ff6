"""From a user's table to the report in two commands, and the report in a browser."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import Project, random_dna
from playwright.sync_api import sync_playwright

from poolbench.cli import main
from poolbench.files import read_table

NASTY = "=<img src=http://127.0.0.1:9/x>$\\frac$ & _50%"
BROKEN = """from poolbench.pooling import Pooling

class Broken(Pooling):
    def pool(self, x, mask):
        raise SystemExit("<b>oops</b>")
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("report"), np.random.default_rng(0)
    sites = {"plain": "", "AP-1": "TGACTCAT", NASTY: "CCGGAAGT"}
    rows = [
        (random_dna(rng, rng.integers(9, 20)) + site + random_dna(rng, 9), label)
        for label, site in [*sites.items()] * 150
    ]
    pd.DataFrame(rows, columns=["seq", "kind"]).to_csv(folder / "my set.csv", sep=";")
    main(["init", str(folder / "new"), "--data", str(folder / "my set.csv"), "--label", "kind"])
    project = Project(folder / "new", None)
    project.config = yaml.safe_load((project.folder / "config/config.yaml").read_text())
    (project.folder / "broken.py").write_text(BROKEN)
    project.config |= {"plugins": "broken.py", "figures": {"dpi": 60, "formats": "png"}}
    project.config["bundle_size"] = 8
    project.config["experiments"][0] |= {
        "pooling": ["max", "average", "broken"],
        "kernels": [8],
        "kernel_length": 8,
        "seeds": [1, 2],
        "motifs": False,
        "training": {"epochs": 8, "learning_rate": [1e-5, 0.03]},
    }
    project.run()
    return project


def test_the_rate_is_chosen_and_a_broken_plugin_costs_only_itself(project):
    runs = project.runs("pooling").dropna(subset="pooling")
    assert set(runs["pooling"][runs["status"] == "failed"]) == {"broken"}
    assert set(runs.query("chosen and pooling == 'max'")["learning_rate"]) == {0.03}
    (test,) = read_table(project.folder / "results/pooling/comparisons.tsv").itertuples()
    means = runs[runs["chosen"]].groupby("pooling")["f1"].mean()
    assert test.difference == pytest.approx(means["average"] - means["max"])
    assert test.low < test.difference < test.high
    splits = (project.folder / "results/datasets/mine/splits.tsv").read_text()
    assert f"\t'{NASTY}\t" in splits


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_fetches_nothing_keeps_names_as_text_and_sorts(project):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, requests, errors = browser.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(address := (project.folder / "results/report.html").as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [address]
        assert not errors
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 6
        assert "Runs that failed: 2 of 2 with broken" in page.inner_text(".verdict")
        assert "<b>oops</b>" in page.inner_text("body")

        ranking = page.locator("table").first

        def sorted_by(heading, column):
            ranking.get_by_role("button", name=heading).click()
            return ranking.locator(f"td:nth-child({column})").all_inner_texts()

        assert sorted_by("Method", 2) == ["average", "broken", "max"]
        assert sorted_by("Method", 2) == ["max", "broken", "average"]
        low, high, blank = sorted_by("Mean F1", 3)
        assert (float(low) < float(high), blank) == (True, "")
        assert sorted_by("Mean F1", 3) == [high, low, ""]


def test_two_fasta_files_make_a_config_with_the_positive_class_last(tmp_path):
    rng = np.random.default_rng(0)
    paths = [tmp_path / "promoters.fa", tmp_path / "non promoters.fasta"]
    for path in paths:
        path.write_text("".join(f">{n}\n{random_dna(rng, 20)}\n" for n in range(30)))
    main(["init", str(tmp_path / "new"), "--data", *map(str, paths)])
    with pytest.raises(SystemExit, match="named like splits"):
        main(
            ["init", "x", "--data", str(paths[0]), str(shutil.copy(paths[1], tmp_path / "test.fa"))]
        )
    project = Project(tmp_path / "new", None)
    project.run("--until", "check")
    assert project.audit("mine")["classes"] == ["non promoters", "promoters"]
