"""The default forecaster: Ocean-Mixer, pretrained, and then calibrated on the record."""

from clinecast.forecast.models.ocean_mixer.model import OceanMixer

__all__ = ["OceanMixer"]
