"""Rebuild the shipped Ocean-Mixer weights for months, and print those of its second year.

The network learns from simulations first, and then from real oceans up to the year 2000. Takes
about 25 minutes of one core and 7 GB of memory.
"""

import argparse
from pathlib import Path

from benchmarks.weights.examples import examples_of, gathered
from benchmarks.weights.real_seas import sea_level_batch, sst_batch, station_batch
from benchmarks.weights.second_year import print_second_year
from benchmarks.weights.simulated_seas import simulated_batch
from benchmarks.weights.training import LinearPath, save, train, untrained
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.models.ocean_mixer.features.state import REFERENCE_DEGC_A_DECADE
from clinecast.forecast.models.ocean_mixer.model import PRETRAINED
from clinecast.forecast.models.ocean_mixer.released import RELEASED_FEATURES
from clinecast.forecast.models.ocean_mixer.second_year import CLIMATE_HALF_WIDTH
from clinecast.nets.ocean_mixer import Sizes
from clinecast.simulate.anomalies import WARMING_DEGC_A_DECADE, WARMING_SHARE

_ADDED = {
    "statistics": ["warming", "warming_alignment"],
    "predictors": ["warming", "curvature"],
    "lead_statistics": ["response_size"],
    "lead_predictors": ["advection", "diffusion"],
}
FEATURES = {group: names + _ADDED.get(group, []) for group, names in RELEASED_FEATURES.items()}
"""What the new weights read, for each of the network's inputs."""
# Given positions, the network learns each sea's last decades by heart, and forecasts worse.
FEATURES["setting"] = [name for name in FEATURES["setting"] if not name.startswith("globe_")]

SIZES = Sizes()
SIMULATED = {simulated_batch: 3_000_000}
"""How many examples come from each source, in the first stage."""
WITH_REAL_OCEANS = {
    simulated_batch: 350_000,
    station_batch: 500_000,
    sst_batch: 250_000,
    sea_level_batch: 125_000,
}
"""The same for the second. It makes one pass, as there are few real years to learn by heart."""
VALIDATION_SHARE = 0.02
SIMULATED_RATE, REAL_RATE = 5e-3, 1.5e-3
CAUTION = 0.3
"""Real seas keep less of an anomaly than the network learns to expect. About this much did best
on the training years of the pool, none of which the weights see."""


def caution(inputs, mean, log_width):
    """Draws a forecast towards plain warming, the more so the less it explains."""
    warming = inputs.predictors[FEATURES["predictors"].index("warming")]
    unexplained = (log_width.exp() / CLIMATE_HALF_WIDTH).clamp(max=1) ** 2
    expected = WARMING_SHARE * WARMING_DEGC_A_DECADE / REFERENCE_DEGC_A_DECADE * warming
    # Squaring the share spares a series that drifts, whose level does last.
    return CAUTION * unexplained**2 * (mean - expected) ** 2


def drawn(sources, share, seed):
    """Examples to train on, and others to validate on."""

    def store(share, seed):
        draws = [
            (round(share * count), lambda rng, batch=batch: examples_of(rng, batch(rng), FEATURES))
            for batch, count in sources.items()
        ]
        return gathered(draws, seed)

    return store(share, seed), store(share * VALIDATION_SHARE, seed + 1)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1.0, help="of the usual examples")
    parser.add_argument("--epochs", type=int, default=4, help="on the simulations")
    parser.add_argument("--output", type=Path, default=PRETRAINED)
    parser.add_argument(
        "--ablations",
        type=Path,
        default=Path(__file__).parent,
        help="the folder for the linear path's weights, and for those from simulations alone",
    )
    options = parser.parse_args(arguments)
    net, linear = untrained(SIZES, FEATURES), untrained(SIZES, FEATURES, LinearPath)

    examples = drawn(SIMULATED, options.share, seed=1)
    train(net, *examples, options.epochs, SIMULATED_RATE)
    train(linear, *examples, 1, SIMULATED_RATE)
    save(net, options.ablations / "simulations_alone.safetensors", FEATURES, MonthAxis.unit)

    examples = drawn(WITH_REAL_OCEANS, options.share, seed=3)
    for each in (net, linear):
        train(each, *examples, 1, REAL_RATE, caution)
    save(linear, options.ablations / "linear_path.safetensors", FEATURES, MonthAxis.unit)
    print_second_year(save(net, options.output, FEATURES, MonthAxis.unit), options.share)


if __name__ == "__main__":
    main()
