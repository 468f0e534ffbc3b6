"""Run a recipe on one of the fixed tasks, write its predictions and print their score.

python benchmarks/accuracy.py DATA vehicles mstmd predictions.csv
"""

import argparse
from pathlib import Path

from tasks import TASKS, load_task, predict_task, score

import sktmd
from sktmd.recording.sensors import MODEL_SENSORS

RECIPES = {
    "mstmd": ("make_mstmd", {}),
    "fang": ("make_fang", {}),
    "monosense": ("make_monosense", {}),
    "collin": ("make_collin", {}),
    "detector": ("make_detector", {}),
    "detector-causal": ("make_detector", {"causal": True}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of recordings, beside score.py")
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("recipe", choices=RECIPES)
    parser.add_argument("output", type=Path, nargs="?", help="the CSV file for score.py")
    sensors = {"nargs": "+", "choices": MODEL_SENSORS, "metavar": "SENSOR"}
    parser.add_argument("--hide", default=(), help="take these away at test time", **sensors)
    parser.add_argument("--keep", help="train and test with only these", **sensors)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    task = load_task(options.data, options.task)
    if options.keep:
        task = task.without(*set(MODEL_SENSORS) - set(options.keep), in_training=True)
    maker, arguments = RECIPES[options.recipe]
    model = getattr(sktmd, maker)(**arguments, random_state=options.seed)
    predictions = predict_task(model, task.without(*options.hide))
    if options.output:
        predictions.to_csv(options.output, index=False)
    print(score(options.data, options.task, predictions).to_string())


if __name__ == "__main__":
    main()
