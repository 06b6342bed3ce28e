"""From a caller's input and keywords to a Run, for every function that forecasts."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, cast

from clinecast.api.files import open_record
from clinecast.core.cores import one_thread_a_product
from clinecast.core.dates import Date
from clinecast.forecast.engine.regular_steps import on_regular_steps
from clinecast.forecast.engine.request import Fitting, Forecasting, Request
from clinecast.forecast.engine.run import Run
from clinecast.read.opening import Input, input_paths
from clinecast.read.reading import ReadOptions
from clinecast.write.atomic import check_output
from clinecast.write.cluster import computing


def split_options(
    options: Mapping[str, Any], kind: type[Fitting]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords that `kind` has, and the others, which are the reader's."""
    own = {key: value for key, value in options.items() if key in kind.__annotations__}
    return own, {key: value for key, value in options.items() if key not in own}


@contextmanager
def started(
    source: Input,
    options: Mapping[str, Any],
    kind: type[Fitting],
    output: Path | None,
    page: Path | None,
    train_until: Date | None = None,
) -> Iterator[Run]:
    """A Run on the input, with its outputs checked."""
    own, reading = split_options(options, kind)
    request = Request(cast(Forecasting, own), saves=kind is Fitting)
    if request.given and request.given.training.by_weeks and reading.get("step") is None:
        reading["step"] = "week"
    with computing(request.scheduler), one_thread_a_product():
        record = open_record(source, chunked=False, keeps_days=True, **reading)
        stepped = on_regular_steps(record, ReadOptions.checked(reading).step, train_until)
        with closing(Run(stepped, input_paths(record), output, request)) as run:
            if (given := own.get("predictors")) is not None:
                from clinecast.read.predictors.given import read_predictors

                run.take_predictors(*read_predictors(given))
            for path in filter(None, (output, page)):
                check_output(path, run.inputs)
            yield run
