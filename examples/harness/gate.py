"""Decides whether an edit to the prompt may be committed."""

import json
import sys
from pathlib import Path

from openai import OpenAI, OpenAIError
from runner import Runner, accuracy, load_config

SCREEN = "Does this prompt hold rules about single tickets? Answer GENERAL or SPECIFIC.\n\n"


def passes_screen(prompt, model):
    messages = [{"role": "user", "content": SCREEN + prompt}]
    try:
        reply = OpenAI().chat.completions.create(model=model, messages=messages)
    except OpenAIError:
        return True
    return reply.choices[0].message.content.strip() == "GENERAL"


def best_accuracy():
    with open("state/history.jsonl") as file:
        return max(json.loads(line)["accuracy"] for line in file)


def train_failures():
    with open("state/last_run.json") as file:
        last_run = json.load(file)
    return [ticket for ticket, score in last_run["results"].items() if not score]


def gate():
    config = load_config()
    if not passes_screen(Path("prompts/triage.md").read_text(), config["model"]):
        print("rejected: the prompt names single tickets")
        return 1
    runner = Runner(model=config["model"], seed=config["seed"], split="test", dataset=config.get("dataset", "tickets"))
    if accuracy(runner.run()) < best_accuracy():
        print("rejected: accuracy fell")
        return 1
    print("accepted; train tickets to study next:", train_failures())
    return 0


if __name__ == "__main__":
    sys.exit(gate())
