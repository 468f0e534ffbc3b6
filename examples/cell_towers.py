"""Tell standing, walking and driving apart from the serving cell alone, as MonoSense does."""

import sktmd

X, y = sktmd.simulate_trips(
    24, modes=["still", "walk", "car"], sensors=["cell"], leg_s=600, random_state=0
)
print(X["recording"].iloc[0]["cell"].head())

tree = sktmd.make_monosense(random_state=0)
models = {"MonoSense": tree, "smoothed": sktmd.SmoothedClassifier(tree)}

print("Scores on simulated trips")
print(sktmd.evaluate(models, X, y).table.round(3).to_string())
