"""Hypothesis settings. `--hypothesis-profile=deep` searches longer."""

from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "deep", settings.get_profile("quick"), max_examples=1500, derandomize=False
)
settings.load_profile("quick")
