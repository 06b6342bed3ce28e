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
    givers = holds.index[holds["salinity"] & ~holds["temperature"]]
    takers = holds.index[holds["temperature"] & ~holds["salinity"]]
    if givers.empty or takers.empty:
        return casts
    gives, takes = rows["table"].isin(givers), rows["table"].isin(takers)
    partners = {name: get_close_matches(name, list(takers), 1, 0)[0] for name in givers}
    rows = rows.assign(table=rows["table"].map(partners).fillna(rows["table"]).astype(object))
    # Where several tables have the same samples, only their names tell the places apart.
    shared = rows[takes].groupby(_SAMPLE, dropna=False)["table"].nunique().max() > 1
    keys = [*_SAMPLE, "table"] if shared else _SAMPLE
    sample = rows.groupby(keys, dropna=False, sort=False).ngroup()
    repeat = sample.groupby([sample, gives, takes]).cumcount()
    index = pd.MultiIndex.from_arrays([sample, repeat])
    salinity = rows["salinity"][gives].set_axis(index[gives])
    rows.loc[takes, "salinity"] = salinity.reindex(index[takes]).to_numpy()
    casts.rows = rows[~(gives & index.isin(index[takes]))].reset_index(drop=True)
    names = ", ".join(name.rpartition("/")[2] for name in givers)
    casts.notes.append(f"Joined the salinity of {names[:200]} to the temperatures.")
    return casts
