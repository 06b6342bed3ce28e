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


def test_a_logger_that_reads_its_sensors_in_turn(table):
    turn = ["10,R1,Noise,207.6,mV", "13,R1,Temperature,{},°C", "17,R1,Seawater depth,11,m"]
    rows = [f"2019-05-0{day} 18:{row.format(day)}" for day in (1, 2, 3) for row in turn]
    text = "\n".join(["Date and Time (UTC),Receiver,Description,Data,Units", *rows])
    record = open_record(table(text))
    assert_allclose(record.temperature.squeeze(), [1, 2, 3])
    assert_allclose(record.depth, [11])


def test_depths_as_a_parameter_pair_with_their_samples(table):
    rows = ["Depth,1,m", "Temperature,9,degC", "Depth,5,m", "Temperature,7,degC"]
    text = "Date,Parameter,Value,Unit\n" + "".join(f"2019-05-01,{row}\n" for row in rows)
    assert_allclose(open_record(table(text)).temperature.sel(depth=[1, 5]).squeeze(), [9, 7])
