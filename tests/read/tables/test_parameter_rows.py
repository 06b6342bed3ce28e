from numpy.testing import assert_allclose

from clinecast import open_record

ROWS = """Station,SampleDate,TotalDepth,Depth,Parameter,MeasureValue,Unit
CB3,2020-01-15,12,0,Water temperature,5,DEG C
CB3,2020-01-15,12,10,Water temperature,4,DEG C
CB3,2020-01-15,12,0,Air temperature,-3,DEG C
CB3,2020-01-15,12,10,SALINITY,18,PPT
CB3,2020-01-15,12,0,SALINITY,12,PPT
CB3,2020-01-15,12,0,DO,<0.1,MG/L
CB3,2020-02-15,12,0,"Temperature, water",50,deg F
CB3,2020-02-15,12,10,"Temperature, water",41,deg F
"""


def test_parameters_meet_at_their_samples_each_in_its_own_unit(table):
    record = open_record(table(ROWS)).squeeze()
    assert_allclose(record.temperature, [[5, 4], [10, 5]], atol=1e-4)
    assert_allclose(record.salinity[0], [12, 18])
