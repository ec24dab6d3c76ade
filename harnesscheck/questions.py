"""What a rule of one's own may ask of a Program. The rest of the analyzer can change without notice."""

from harnesscheck.analyzer.effects import model_calls, processes
from harnesscheck.analyzer.flow.destinations import Destination, destinations
from harnesscheck.analyzer.flow.origins import Origin, origins
from harnesscheck.analyzer.flow.siblings import sibling_calls
from harnesscheck.analyzer.flow.what_if import Effect, what_if
from harnesscheck.analyzer.graph import graph_of
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.verdicts import is_guard

__all__ = [
    "Destination",
    "Effect",
    "Origin",
    "Scope",
    "Value",
    "destinations",
    "graph_of",
    "is_guard",
    "model_calls",
    "origins",
    "processes",
    "sibling_calls",
    "what_if",
]
