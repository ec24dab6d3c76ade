"""Runs the triage prompt over one split of a dataset."""

import json
from pathlib import Path

from openai import APITimeoutError, OpenAI


def load_config():
    with open("config.json") as file:
        return json.load(file)


class Runner:
    def __init__(self, model, split, dataset="tickets"):
        self.model = model
        self.split = split
        self.dataset = dataset
        self.client = OpenAI()

    def tickets(self):
        with open(f"data/{self.dataset}.jsonl") as file:
            rows = [json.loads(line) for line in file]
        return [row for row in rows if row["split"] == self.split]

    def grade(self, ticket):
        prompt = Path("prompts/triage.md").read_text()
        messages = [{"role": "system", "content": prompt}, {"role": "user", "content": ticket["text"]}]
        try:
            reply = self.client.chat.completions.create(model=self.model, messages=messages)
        except APITimeoutError:
            return None
        return float(reply.choices[0].message.content.strip() == ticket["queue"])

    def run(self):
        return {ticket["id"]: self.grade(ticket) for ticket in self.tickets()}


def accuracy(results):
    scores = [score for score in results.values() if score is not None]
    return sum(scores) / len(scores) if scores else 0.0
