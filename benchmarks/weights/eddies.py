"""Rebuilds both eddy weight files in the package. Needs CLINECAST_DATA; 40 minutes, two cores."""

from multiprocessing import Pool

from threadpoolctl import threadpool_limits

from benchmarks.eddies.buoys import real_buoys
from clinecast.eddies.warning.cast_features import FEATURES
from clinecast.eddies.warning.classifier import SHIPPED, fit_model
from clinecast.eddies.warning.mixer_training import PRETRAINED, pretrain
from clinecast.nets.model_file import ModelFile
from clinecast.nets.registry import DEFAULT_CLASSIFIER

PRETRAINING = {"features": list(FEATURES), "drifts": 3600, "epochs": 5}

if __name__ == "__main__":
    with Pool(initializer=threadpool_limits, initargs=[1]) as pool:
        weights = pretrain({}, **PRETRAINING, map_seeds=pool.imap)
    PRETRAINED.write_bytes(ModelFile("eddies", PRETRAINING, weights).to_bytes())
    model = fit_model(DEFAULT_CLASSIFIER, real_buoys())
    SHIPPED.write_bytes(model.to_bytes())
    print(f"Trained on {', '.join(model.trained_on)}; alarm at {model.alarm_level:.2f}")
