version: 1
claims:
  - record: RT-CLM-screened-edits
    says: {in: README.md, text: Every edit is screened for rules about single tickets}
    guards: {guard: gate.py::passes_screen, effect: runner.py::Runner.run, in: gate.py::gate}
  - record: RT-RTE-gate
    reads: {by: gate.py::gate, what: "state/history.jsonl#accuracy"}
  - record: RT-RTE-gate
    not:
      writes: {by: gate.py::gate, what: state/history.jsonl}
  - record: RT-RTE-ledger
    flows: {from: "flag:ledger.py:--accuracy", to: "state/history.jsonl#accuracy"}
  - record: RT-RTE-baseline
    forwards: {setting: seed, to: runner.py::Runner}
