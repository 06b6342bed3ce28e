"""Names the average that an anomaly is taken from, and says an anomaly in words."""

import xarray as xr


def average_name(forecast: xr.Dataset) -> str:
    """As in "the 1984-2023 average"."""
    return f"the {forecast['temperature_anomaly'].attrs['baseline']} average"


def beside_average(anomaly_degc: float, average: str) -> str:
    """As in "0.4 °C warmer than the 1984-2023 average"."""
    if not round(anomaly_degc, 1):
        return f"close to {average}"
    return f"{abs(anomaly_degc):.1f} °C {'warmer' if anomaly_degc > 0 else 'colder'} than {average}"
