"""Joins files or sheets that hold one variable each."""

from difflib import get_close_matches

import pandas as pd

from clinecast.core.record import MEASURED
from clinecast.read.casts.samples import LABELS, Casts

_SAMPLE = [*LABELS, "time", "lat", "lon", "depth"]


def join_variables(casts: Casts) -> Casts:
    """Give the values of tables of salinity alone to the same samples in tables that lack it."""
    rows = casts.rows
    holds = rows[list(MEASURED)].notna().groupby(rows["table"]).any()
    salinity_tables = holds.index[holds["salinity"] & ~holds["temperature"]]
    temperature_tables = holds.index[holds["temperature"] & ~holds["salinity"]]
    if salinity_tables.empty or temperature_tables.empty:
        return casts
    of_salinity, of_temperature = (
        rows["table"].isin(salinity_tables),
        rows["table"].isin(temperature_tables),
    )
    partners = {
        name: get_close_matches(name, list(temperature_tables), 1, 0)[0] for name in salinity_tables
    }
    rows = rows.assign(table=rows["table"].map(partners).fillna(rows["table"]).astype(object))
    # Where several tables have the same samples, only their names tell the places apart.
    shared = rows[of_temperature].groupby(_SAMPLE, dropna=False)["table"].nunique().max() > 1
    keys = [*_SAMPLE, "table"] if shared else _SAMPLE
    sample = rows.groupby(keys, dropna=False, sort=False).ngroup()
    repeat = sample.groupby([sample, of_salinity, of_temperature]).cumcount()
    index = pd.MultiIndex.from_arrays([sample, repeat])
    salinity = rows["salinity"][of_salinity].set_axis(index[of_salinity])
    rows.loc[of_temperature, "salinity"] = salinity.reindex(index[of_temperature]).to_numpy()
    casts.rows = rows[~(of_salinity & index.isin(index[of_temperature]))].reset_index(drop=True)
    names = ", ".join(name.rpartition("/")[2] for name in salinity_tables)
    casts.notes.append(f"Joined the salinity of {names[:200]} to the temperatures.")
    return casts
