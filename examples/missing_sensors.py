"""Train on phones that lack sensors, and measure what the loss of each sensor costs."""

import sktmd

modes = ["walk", "bike", "car", "train"]
X, y = sktmd.simulate_trips(12, modes=modes, missing_probability=0.3, random_state=0)
print(X.groupby("trip")["recording"].first().map(lambda recording: recording.sensors).to_string())

model = sktmd.make_detector()
print("Scores on simulated trips, with each sensor taken from the test rows")
print(sktmd.evaluate(model, X, y, n_folds=2, without_sensors=True).without_sensor.round(3))

ride = sktmd.simulate_recording(
    [("walk", 120), ("car", 480)], sensors=["accelerometer"], random_state=1
)
print(sktmd.detect(ride, model.fit(X, y)))
