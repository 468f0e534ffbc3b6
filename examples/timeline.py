"""Draw a simulated commute and its detected modes, into timeline.png.

Run in docs/, this makes the README's picture.
"""

import matplotlib.pyplot as plt
import pandas as pd

import sktmd

legs = [("walk", 240), ("bus", 720), ("walk", 180), ("train", 900), ("bike", 420)]
ride = sktmd.simulate_recording(legs, start_time="2024-06-03 08:00", random_state=0)
truth = pd.DataFrame(legs, columns=["mode", "seconds"])
truth["end"] = truth["seconds"].cumsum()
truth["start"] = truth["end"] - truth["seconds"]

# The shipped model knows only real recordings, so this one learns from other simulated trips.
X, y = sktmd.simulate_trips(24, random_state=1)
diary = sktmd.detect(ride, sktmd.make_detector().fit(X, y))
print(diary)
sktmd.plot_timeline(ride, diary, truth=truth).set_title("Simulated commute", loc="right")
plt.savefig("timeline.png", dpi=110, bbox_inches="tight")
