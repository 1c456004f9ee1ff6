"""One definition for many data sets, and tables of published scores."""

from pathlib import Path

import pytest
import yaml

from poolbench.config.datasets import parse_definition
from poolbench.config.load import load_published, load_settings
from poolbench.errors import InputError

NAMES = [f"wgEncodeAwgTfbsUw{name}UniPk" for name in ("K562Ctcf", "Hepg2Ctcf", "K562Myc")]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [
        *(
            f"z [1]/{s}/{part}.data{e}"
            for s, e in [("a", ""), ("b", ".gz")]
            for part in ("train", "test")
        ),
        *(f"d/{s}_{part}.seq.gz" for s in ("MYC_(SC-1)", "A&B", "._MYC") for part in ("AC", "B")),
        *("p/x_peaks.narrowPeak", "p/x_summits.bed", "p/y.bed.gz", "p/none.bed", "g.fa"),
    ]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    Path("names.txt").write_text(
        "\ufeffMy sets\r\n" + "\r\n\r\n".join(NAMES) + "\n# " + NAMES[0] + "x"
    )


def load(definition, second=None, **experiment):
    datasets = {"many": yaml.safe_load(definition)}
    if second:
        datasets["more"] = yaml.safe_load(second)
    experiment |= {"name": "study", "datasets": list(datasets), "pooling": "max"}
    unused = {"unused": {"format": "zeng", "folder": "nowhere"}}
    return load_settings({"datasets": datasets | unused, "experiments": [experiment]})


@pytest.mark.parametrize(
    "definition, expected",
    [
        (
            "{format: zeng, folder: 'z [1]'}",
            {"a": "z [1]/a/test.data", "b": "z [1]/b/test.data.gz"},
        ),
        ("{format: deepbind, folder: d, only: myc*}", {"MYC_(SC-1)": "d/MYC_(SC-1)_B.seq.gz"}),
        (
            "{format: deepbind, train: d/A*_AC.seq.gz, test: d/A*_B.seq.gz, prefix: db}",
            {"db_B": "d/A&B_B.seq.gz"},
        ),
        (
            "{format: peaks, folder: p, genome: g.fa, negatives: p/none.bed}",
            {"x_peaks": "p/x_peaks.narrowPeak", "y": "p/y.bed.gz"},
        ),
        (
            "{format: peaks, path: p/*.bed, genome: g.fa, negatives: d/../p/none.bed}",
            {"x_summits": "p/x_summits.bed"},
        ),
        ("{format: bold, path: p/x_*.bed}", {"summits": "p/x_summits.bed"}),
        (
            "{format: zeng, encode: names.txt, only: ['*ctcf*']}",
            {name: f"resources/encode/zeng/{name}/test.data" for name in NAMES[:2]},
        ),
        (
            f"{{format: peaks, encode: {NAMES[2]}}}",
            {NAMES[2]: f"resources/encode/peaks/{NAMES[2]}.narrowPeak.gz"},
        ),
    ],
)
def test_a_collection_gives_its_members(definition, expected):
    settings = load(definition)
    assert settings.experiments[0].datasets == list(expected)
    for name, source in settings.used_datasets.items():
        assert Path(expected[name]) in source.files() + source.downloads()
        assert parse_definition(source.model_dump_json()) == source


def test_a_users_own_genome_is_not_downloaded():
    (source,) = load(f"{{format: peaks, encode: [{NAMES[0]}], genome: g.fa}}").datasets.values()
    assert (source.files(), len(source.downloads())) == ([Path("g.fa")], 1)


@pytest.mark.parametrize(
    "definitions, message",
    [
        (["{format: zeng, folder: d}"], "'d' gives no data set"),
        (["{format: zeng, encode: absent.txt}"], "poolbench encode-names zeng -o absent.txt"),
        (["{format: zeng, encode: [../x]}"], "not a name like"),
        (["{format: zeng, encode: names.txt, only: Ctcf}"], "no name is like 'Ctcf'"),
        (["{format: zeng, encode: names.txt, folder: d}"], "give one of"),
        (["{format: deepbind, encode: names.txt}"], "zeng or peaks"),
        (["{format: deepbind, train: d/*_AC.seq.gz, test: g.fa}"], "in both `train` and `test`"),
        (["{format: deepbind, train: d/*_AC.seq.gz, test: d/*_C.seq.gz}"], "no file 'd/A&B_C"),
        (["{format: peaks, path: g.fa}"], "'genome' is missing"),
        (["{format: peaks, path: g.fa, genome: g.fa, negatives: shuffle}"], "mean 'shuffles'"),
        (["{format: zeng, encode: names.txt}", "{format: peaks, encode: names.txt}"], "`prefix`"),
    ],
)
def test_what_is_wrong_with_a_collection_is_named(definitions, message):
    with pytest.raises(InputError, match=message):
        load(*definitions)


def published(text, **table):
    Path("t.csv").write_text(text)
    single = "{format: deepbind, train: d/MYC_(SC-1)_AC.seq.gz, test: d/MYC_(SC-1)_B.seq.gz}"
    settings = load("{format: zeng, folder: 'z [1]'}", single, published={"path": "t.csv"} | table)
    return load_published(settings)["study"]


def test_published_scores_are_found_by_name_or_by_file_name():
    text = ",data_set,Net*,Net\n0,A,0.9,0.1\n1,myc_(sc-1),.8,0.2\n2,b,NA,0.3\n"
    assert published(text, column="Net*") == {"a": 0.9, "more": 0.8}
    assert published(text, column="net") == {"a": 0.1, "more": 0.2, "b": 0.3}


@pytest.mark.parametrize(
    "text, message",
    [
        ("dataset,auc\na,91.5\n", "line 2: '91.5' is not an AUC"),
        ("dataset,auc\na,0.9\nA,0.8\n", "line 3: 'A' has another AUC"),
        ("dataset,auc\nzz,0.9\n", "none of the experiment's data sets"),
        ("dataset,score\na,0.9\n", "columns dataset and auc"),
    ],
)
def test_a_bad_table_of_published_scores_is_named(text, message):
    with pytest.raises(InputError, match=message):
        published(text)
