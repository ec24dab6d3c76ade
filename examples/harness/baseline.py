"""Scores the starting prompt, which sets the first bar."""

import json
import os

from runner import Runner, accuracy, load_config


def main():
    config = load_config()
    runner = Runner(model=config["model"], split="test")
    os.makedirs("state", exist_ok=True)
    with open("state/history.jsonl", "w") as file:
        file.write(json.dumps({"accuracy": accuracy(runner.run())}) + "\n")


if __name__ == "__main__":
    main()
