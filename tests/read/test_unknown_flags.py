import numpy as np
import pytest

from clinecast import InputError, convert_input


@pytest.fixture(params=["netcdf", "table"])
def cast(request, netcdf, table):
    def write(codes):
        depth_m, degc = np.arange(100.0), np.linspace(15, 10, 100)
        if request.param == "table":
            rows = [f"2016-02-12,{z},{t},{q}" for z, t, q in zip(depth_m, degc, codes, strict=True)]
            return table("\n".join(["Date,Depth (m),Temperature,Temperature_flag", *rows]))
        return netcdf(
            "xbt.nc",
            time=("time", [0.0], {"units": "days since 2016-02-12"}),
            depth=("depth", depth_m, {"units": "m"}),
            temperature=("time depth", [degc], {"units": "degC"}),
            sampleQC=("time depth", np.array([codes], "i1")),
        )

    return write


def test_codes_of_no_scheme_do_not_drop_much_of_a_cast(cast):
    path = cast([0] * 45 + [-119] * 53 + [79] * 2)
    with pytest.raises(InputError, match="-119, 79 on 55 of 100") as refusal:
        convert_input(path)
    assert convert_input(path, **refusal.value.remedy).temperature.count() == 100


def test_a_rare_code_is_a_warning(cast):
    record = convert_input(cast([0] * 50 + [64] * 2 + [0] * 48))
    assert "64" in record.attrs["notes"]
    assert record.temperature.count() == 98


def test_a_large_variable_is_judged_on_a_sample_of_all_of_it(netcdf):
    codes = np.zeros((8000, 100), "i1")
    codes[6000:] = 79
    path = netcdf(
        "chain.nc",
        time=("time", np.arange(8000.0), {"units": "hours since 2016-02-12"}),
        depth=("depth", np.arange(100.0), {"units": "m"}),
        temperature=("time depth", np.full(codes.shape, 10, "f4"), {"units": "degC"}),
        sampleQC=("time depth", codes),
    )
    with pytest.raises(InputError, match="79 on 100,000 of 400,000"):
        convert_input(path)
