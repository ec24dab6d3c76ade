"""Scores the present prompt on one split, for the coding agent to study."""

import argparse
import json

from runner import Runner, accuracy, load_config


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="train")
    args = parser.parse_args()
    config = load_config()
    runner = Runner(model=config["model"], split=args.split, dataset=config.get("dataset", "tickets"))
    results = runner.run()
    with open("state/last_run.json", "w") as file:
        json.dump({"split": args.split, "results": results}, file)
    print(f"accuracy on {args.split}: {accuracy(results):.2f}")


if __name__ == "__main__":
    main()
