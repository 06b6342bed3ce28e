import numpy as np
import pandas as pd
import pytest

from clinecast.read.casts.platforms import shape_casts
from clinecast.read.casts.samples import Casts
from clinecast.read.reading import ReadOptions


@pytest.fixture(scope="session")
def shaped():
    """The Record or Track of columns that a reader has already understood."""

    def shape(rows, feature="", **reading):
        columns = {role: values.to_numpy() for role, values in pd.DataFrame(rows).items()}
        if "time" in columns:
            columns["time"] = np.asarray(columns["time"], "datetime64[s]")
        casts = Casts.of("synthetic", columns, feature=feature)
        return shape_casts(casts, ReadOptions.checked(reading), "synthetic", moving=False)

    return shape
