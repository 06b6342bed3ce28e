"""clinecast's own forecasts of a case, through the public `run_hindcast`."""

from pathlib import Path

import numpy as np

from benchmarks.skill.scorer import Forecast
from clinecast import run_hindcast
from clinecast.forecast.models.ocean_mixer import OceanMixer
from clinecast.forecast.models.trained import TrainedModel, Training
from clinecast.nets.model_file import load_model_file


def own_forecast(model, case, **options):
    """`model` is a name, a trained model's file, or a file of pretrained weights."""
    inits = case.record.time.values[case.starts]
    hindcast = (
        run_hindcast(
            case.record,
            model=_runnable(model, case),
            train_until=inits[0],
            horizon=case.leads,
            layers=False,
            **options,
        )
        .swap_dims(init="init_time")
        .sel(init_time=inits)
        .swap_dims(init_time="init")
    )

    def on_panel(suffix):
        fields = [hindcast[name + suffix] for name in case.panel.variables]
        values = np.stack([each.transpose("init", "lead", ..., "depth") for each in fields], -1)
        return values.reshape(*case.targets.shape, *case.panel.values.shape[1:])

    return Forecast.of_interval(on_panel(""), on_panel("_lower"), on_panel("_upper"))


def _runnable(model, case):
    """Pretrained weights state no training years, so they are taken to have seen no scored one."""
    if not Path(model).is_file():
        return model
    file = load_model_file(Path(model), "forecast")
    if "training" in file.description:
        return model
    training = Training(
        source=str(model),
        **Training.of_steps(case.panel.axis, case.training_steps - 1),
        variables=list(case.panel.variables),
        depth_m=case.panel.depth_m.tolist(),
        seed=0,
        epochs=None,
    )
    return TrainedModel(OceanMixer.from_state(file.description, file.arrays), training)
