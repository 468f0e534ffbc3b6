"""Feed a live model a second of simulated samples at a time, and print each change of mode."""

from collections.abc import Iterator
from itertools import groupby

import pandas as pd

import sktmd

sensors = ["accelerometer", "gyroscope"]
X, y = sktmd.simulate_trips(12, modes=["walk", "bike", "bus"], sensors=sensors, random_state=0)
model = sktmd.make_detector(causal=True).fit(X, y)

ride = sktmd.simulate_recording([("walk", 60), ("bus", 180), ("walk", 60)], random_state=1)
tables = {sensor: ride[sensor] for sensor in sensors}


def live_rows() -> Iterator[pd.DataFrame]:
    stream = sktmd.StreamingDetector(model)  # without a model, it uses the shipped one
    for second in range(300):
        chunks = {sensor: table[table.index // 1 == second] for sensor, table in tables.items()}
        yield stream.update(**{sensor: (c.index, c.to_numpy()) for sensor, c in chunks.items()})
    yield stream.flush()


rows = (row for table in live_rows() for row in table.itertuples())
for mode, leg in groupby(rows, lambda row: row.mode):
    print(f"from {next(leg).start:.0f} s: {mode}")
