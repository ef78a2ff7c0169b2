"""SFN-ESVQA's four-way ablation: the frame-aware module and the IAR loss, each on and off.

python benchmarks/ablation.py QUESTIONS --hold-out NAME... [--seeds N]
"""

import argparse
import tempfile
from itertools import product
from statistics import fmean, stdev

import scrubline


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--hold-out", nargs="+", required=True)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    print("| Frame-aware | IAR loss | Accuracy | Macro recall | IAR | IAR, masked | With locator | Its macro recall |")
    print("|---" * 8 + "|")
    for frame_aware, iar_loss in product((True, False), repeat=2):
        runs = []
        for seed in range(arguments.seeds):
            settings = {"frame_aware": frame_aware, "iar_loss": iar_loss, "calibrate": False}
            with tempfile.TemporaryDirectory() as model:
                training = scrubline.TrainingOptions(seed=seed, settings=settings)
                scrubline.train_answers(arguments.dataset, model, hold_out=arguments.hold_out, training=training)
                result = scrubline.evaluate_answers(arguments.dataset, model=model, only=arguments.hold_out)
            keys = "accuracy", "macro_recall", "irrelevant_answer_rate", "irrelevant_answer_rate_masked"
            runs.append([*(result["parts"]["sfn_esvqa"][key] for key in keys), *(result[key] for key in keys[:2])])
        cells = [f"{fmean(scores):.1f} ± {stdev(scores):.1f}" for scores in zip(*runs, strict=True)]
        switches = ["on" if switch else "off" for switch in (frame_aware, iar_loss)]
        print("| " + " | ".join(switches + cells) + " |", flush=True)


if __name__ == "__main__":
    main()
