"""The seeded tests search further with, say, `FUZZ_SEED=2 FUZZ_SCALE=20 pytest tests/test_any_value.py`."""

import os

SEED = int(os.environ.get("FUZZ_SEED", "1"))
SCALE = int(os.environ.get("FUZZ_SCALE", "1"))
