import os
from pathlib import Path

import pytest

from poolbench.training import runtime

runtime.configure(threads=1)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("POOLBENCH_TEST_DATA")
    if not folder:
        pytest.skip("POOLBENCH_TEST_DATA does not name a folder of real data")
    return Path(folder).resolve()
