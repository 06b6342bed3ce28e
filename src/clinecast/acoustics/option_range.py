"""Refuses a number that lies outside its option's range."""

from clinecast.core.errors import InputError


def check_range(keyword: str, value: float, least: float, most: float, unit: str) -> None:
    if not least <= value <= most:
        raise InputError(
            f"`{keyword}`: expected {least:,.0f} to {most:,.0f} {unit}, found {value:g}."
        )
