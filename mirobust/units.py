"""The units of information. Every estimator works in nats."""

import math

NATS_PER = {"nats": 1.0, "bits": math.log(2)}
