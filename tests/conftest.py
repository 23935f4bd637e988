import os
from pathlib import Path

import pytest
from hypothesis import settings

# Seeded, and without a deadline because a first call may include compilation.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of measured tables, which are not ours to ship."""
    folder = os.environ.get("SOILCLI_DATA_DIR")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the measured tables: set SOILCLI_DATA_DIR")
    return Path(folder).resolve()
