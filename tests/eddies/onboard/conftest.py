import pytest

import clinecast
from benchmarks.eddies.onboard.buoys import built_library


@pytest.fixture(scope="session")
def source(tmp_path_factory, need_programs):
    """The shipped model's buoy.c."""
    need_programs("gcc")
    path = tmp_path_factory.mktemp("firmware") / "buoy.c"
    clinecast.export_eddy_model(output=path)
    return path


@pytest.fixture(scope="session")
def library(source):
    return built_library(source)
