"""Where results go, from the project's folder."""

from pathlib import Path

RESULTS = Path("results")
DATASETS, PARTIAL = RESULTS / "datasets", RESULTS / "partial"
REPORT, VERDICT = "report.html", "verdict.json"
TABLES = ["runs", "summary", "overall", "ranking", "comparisons", "choices", "parameters"]
TABLES += ["curves", "confusion"]
