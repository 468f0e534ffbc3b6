"""Draw a simulated commute and what the shipped model makes of it, into timeline.png.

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

diary = sktmd.detect(ride)
print(diary)
sktmd.plot_timeline(ride, diary, truth=truth).set_title("Simulated commute", loc="right")
plt.savefig("timeline.png", dpi=110, bbox_inches="tight")
