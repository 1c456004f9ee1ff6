"""How the config defines a data set, and the presets."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    PositiveInt,
    TypeAdapter,
    model_validator,
)

from poolbench.config.cohorts import Genotypes, SimulatedGenotypes
from poolbench.config.fields import (
    AnyNumber,
    Choice,
    Distinct,
    File,
    Label,
    Name,
    OneOrMore,
    Seed,
    checked_file,
    lower,
    require_distinct,
    require_several_classes,
)
from poolbench.config.source import Fractions, Source, Split
from poolbench.errors import InputError, nearest, unknown

BARCODE_LENGTH = 655
STANDARD, LEAKING = "standard", "leaking: SMOTE before split"
ENCODE_FOLDER = "resources/encode"
ENCODE_FILES = {  # by format and key: where downloads are kept
    "zeng": {part: f"{ENCODE_FOLDER}/zeng/{{name}}/{part}.data" for part in ("train", "test")},
    "peaks": {
        "path": ENCODE_FOLDER + "/peaks/{name}.narrowPeak.gz",
        "genome": ENCODE_FOLDER + "/hg19.2bit",
    },
}
Length = Annotated[int, Field(ge=30, le=100_000)]


def encode_files(source: str, name: str) -> dict[str, Path]:
    return {key: Path(place.format(name=name)) for key, place in ENCODE_FILES[source].items()}


class BarcodeSplit(Split):
    fractions: Fractions = (0.7, 0.2, 0.1)


def _word_or_file(words: list[str], other: Callable[[str], str | None] = lambda _: None) -> Any:
    def check(given: Any) -> str | Path:
        if not isinstance(given, str | Path):
            raise InputError(f"should be {', '.join(words)} or a file, not {given!r}.")
        text = str(given).strip()
        if known := (lower(text) if lower(text) in words else other(text)):
            return known
        if text.isalpha() and not Path(text).exists():
            raise InputError(f"{unknown('value', text, words)} Or name a file.")
        return checked_file(Path(text))

    return PlainValidator(check)


def _jaspar_id(text: str) -> str | None:
    return text.upper() if re.fullmatch(r"(?i)[a-z]{2}\d{4}(\.\d+)?", text) else None


def _names_or_file(given: Any) -> list[str] | Path:
    if isinstance(given, list):
        return [str(name).strip() for name in given]
    return [given] if re.fullmatch(r"wgEncode\w+", str(given)) else checked_file(Path(str(given)))


# With ./, so that a file's name cannot be read back as one of the words.
_AS_TEXT = PlainSerializer(
    lambda value: f"./{value}" if isinstance(value, Path) and not value.root else str(value),
    when_used="json",
)
MotifSource = Annotated[str | Path, _word_or_file(["short", "long"], _jaspar_id), _AS_TEXT]
Negatives = Annotated[str | Path, _word_or_file(["shuffles", "genomic"]), _AS_TEXT]


class Collectable(Source):
    """Read from files, so that one definition can stand for many data sets."""

    format: str
    only: AnyNumber[str] = []
    prefix: str = ""


class ChipSeq(Collectable):
    folder: File | None = None
    encode: Annotated[Any, PlainValidator(_names_or_file)] | None = None

    def downloads(self) -> list[Path]:
        if not isinstance(self.encode, list) or not self.encode:
            return []
        paths = encode_files(self.format, self.encode[0])
        return [path for key, path in paths.items() if getattr(self, key) == path]

    def _require_one_origin(self, *keys: str) -> None:
        """`encode` stays set in the members of a collection, beside the paths of its downloads."""
        given = [key for key in keys if getattr(self, key)]
        member = set(given) == set(keys) and getattr(self, keys[0]) in self.downloads()
        if not member and sum(map(bool, [given, self.folder, self.encode])) != 1:
            wanted = " and ".join(f"`{key}`" for key in keys)
            raise InputError(f"give one of: {wanted}, a `folder`, or `encode`.")
        if given and (absent := set(keys) - set(given)):
            raise InputError(f"the key {absent.pop()!r} is missing.")


class TrainAndTestFiles(ChipSeq):
    format: Literal["zeng", "deepbind"]
    train: File | None = None
    test: File | None = None

    @property
    def keeps_its_test_set(self) -> bool:
        return not self.split.test_chromosomes

    def aliases(self) -> list[str]:
        assert self.train
        return [self.train.name.partition("_AC.seq")[0], self.train.parent.name]

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if self.encode and self.format not in ENCODE_FILES:
            raise InputError("`encode` downloads the format zeng or peaks.")
        self._require_one_origin("train", "test")
        return self


class Peaks(ChipSeq):
    format: Literal["peaks"]
    path: File | None = None
    genome: File | None = None
    length: Length = 101
    negatives: Negatives = "shuffles"

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        self._require_one_origin("path")
        if not self.genome and not self.encode:
            raise InputError("the key 'genome' is missing: name a FASTA or 2bit file.")
        return self


class Simulated(Source):
    format: Literal["simulated"] = "simulated"
    motifs: Annotated[OneOrMore[MotifSource], Distinct]
    length: Length = 1000
    gc: float = Field(0.5, gt=0, lt=1)
    strand: Choice[Literal["forward", "both"]] = "forward"
    sites: int = Field(1, ge=1, le=1000)
    records: int = Field(6000, ge=2, le=10_000_000)
    extra_test: int = Field(0, ge=0, le=10_000_000)
    seed: Seed = 0


class Species(Source):
    """Many classes of uneven size."""

    split: BarcodeSplit = BarcodeSplit()
    protocol: Choice[Literal["leak_free", "smote_before_split"]] = "leak_free"

    @property
    def leaks(self) -> bool:
        return self.protocol == "smote_before_split"

    @model_validator(mode="after")
    def _random_split_has_no_guards(self) -> Self:
        if self.leaks and (self.split.group_by or self.split.test_chromosomes):
            raise InputError(
                "smote_before_split splits at random, so it takes no group_by or test_chromosomes."
            )
        return self


class SimulatedBarcodes(Species):
    format: Literal["simulated_barcodes"] = "simulated_barcodes"
    species: int = Field(24, ge=2, le=10_000)
    largest_class: int = Field(400, ge=3, le=100_000)
    length: Length = 200
    seed: Seed = 0


def alignment_target(text: str) -> str:
    text = "".join(text.split()).lower()
    if text != "coi" and not re.fullmatch(r"[acgtunryswkmbdhv]{100,}", text):
        raise InputError("should be coi, null, or a DNA sequence of 100 bases or more.")
    return text


class LabelledFile(Species, Collectable):
    min_class_size: PositiveInt = 3
    max_class_size: PositiveInt | None = None
    uncertain_names: Choice[Literal["drop", "keep"]] = "drop"
    align_to: Annotated[str, AfterValidator(alignment_target)] | None = "coi"
    unaligned: Choice[Literal["keep", "drop"]] = "keep"
    length: Length | None = None

    @model_validator(mode="after")
    def _sizes_in_order(self) -> Self:
        if self.max_class_size and self.max_class_size < self.min_class_size:
            raise InputError("max_class_size is below min_class_size.")
        return self


class Bold(LabelledFile):
    format: Literal["bold"]
    path: File | None = None
    taxon: Name | None = None
    marker: str | None = "COI-5P"
    length: Length = BARCODE_LENGTH

    @property
    def file(self) -> Path:
        return self.path or Path(f"resources/bold/{self.taxon}.tsv")

    def downloads(self) -> list[Path]:
        return [] if self.path else [self.file]

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.path is None) == (self.taxon is None):
            raise InputError("give either the `path` of a file or a `taxon` to download.")
        return self


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise InputError(f"this is not a regular expression: {error}.") from None
    return text


class Fasta(LabelledFile):
    format: Literal["fasta"]
    path: File | None = None
    label_pattern: Annotated[str, AfterValidator(_pattern)] | None = None
    classes: dict[Label, OneOrMore[File]] = {}

    def record_files(self) -> list[Path]:
        return self.files()

    def files(self) -> list[Path]:
        return [*super().files(), *(path for own in self.classes.values() for path in own)]

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.classes) == bool(self.path) or bool(self.path) != bool(self.label_pattern):
            raise InputError("give either `classes`, or a `path` with a `label_pattern`.")
        require_several_classes(self.classes)
        require_distinct(self.classes)
        if len(set(self.files())) < len(self.files()):
            raise InputError("`classes` names one file twice.")
        return self


class Table(LabelledFile):
    format: Literal["table"]
    path: File | None = None
    train: File | None = None
    validation: File | None = None
    test: File | None = None
    sequence: str | None = None
    label: str | None = None
    id: str | None = None
    classes: Annotated[list[Label], Distinct] = []
    uncertain_names: Choice[Literal["drop", "keep"]] = "keep"

    @property
    def keeps_its_test_set(self) -> bool:
        return bool(self.test) and not self.split.test_chromosomes

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.path) == bool(self.train) or (self.path and (self.validation or self.test)):
            raise InputError("give either a `path`, or `train` with any `validation` and `test`.")
        require_several_classes(self.classes)
        if self.leaks and not self.path:
            raise InputError("smote_before_split makes its own split, so it takes a `path`.")
        return self


def _tidy_format(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    if "format" in given:
        return given | {"format": lower(given["format"])}
    if misspelt := nearest("format", map(str, given)):
        raise unknown("key", misspelt, ["format"])
    raise InputError("the key 'format' is missing.")


Definition = Annotated[
    TrainAndTestFiles
    | Peaks
    | Simulated
    | SimulatedBarcodes
    | Bold
    | Fasta
    | Table
    | Genotypes
    | SimulatedGenotypes,
    Field(discriminator="format"),
    BeforeValidator(_tidy_format),
]


def parse_definition(text: str) -> Definition:
    """From JSON, as a rule's params carry it."""
    return TypeAdapter(Definition).validate_json(text)


PRESETS: dict[str, Definition] = {
    "sim_short": Simulated(motifs=["short"], seed=1),
    "sim_long": Simulated(motifs=["long"], seed=2),
    "sim_mixed": Simulated(motifs=["short", "long"], seed=3),
    "sim_barcodes": SimulatedBarcodes(seed=4),
    "sim_cohort": SimulatedGenotypes(seed=5),
}
