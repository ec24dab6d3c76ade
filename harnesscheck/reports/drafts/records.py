"""Chooses the records of a draft from the graph, the most connected first."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from harnesscheck.analyzer.graph import graph_of
from harnesscheck.analyzer.mapping.stored import file_uses
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.records.wiring import Wiring
from harnesscheck.analyzer.vocabulary.words import words
from harnesscheck.reports.drafts.sketches import Candidates, Ids, Sketch, listed, uninspected
from harnesscheck.reports.markup import code
from harnesscheck.types.graph import Edge, Node
from harnesscheck.types.results import Promise

T = TypeVar("T")
# A draft is for a person to read and finish. `verify` names what is left over.
MOST = {"entry point": 10, "component": 6, "input": 4, "stored file": 12, "guard": 8, "promise": 6}
_MOST_FIELDS = 4
_MOST_EFFECTS = 4  # tried for each guard
_SWITCHES = ("function", "flag", "config", "env")


class Drafter:
    def __init__(self, program: Program, promises: Iterable[Promise]) -> None:
        self.wiring = Wiring(graph_of(program))
        self.nodes = self.wiring.nodes
        # The graph joins spellings that may be one file. Each function answers only for its own.
        self.spelt: dict[tuple[str, str, str], list[str]] = {}
        for access, file in (use for use in file_uses(program) if use.access.file):
            act = access.site.scope.id, access.mode, file
            self.spelt.setdefault(act, []).append(access.file)
        self.ids = Ids()
        self.left_out: dict[str, int] = {}
        self.sketches = [
            *self._components(),
            *self._inputs(),
            *self._routes(),
            *self._stored(),
            *self._guards(),
            *self._promises(list(promises)),
        ]

    def _chosen(self, kind: str, ranked: list[T]) -> list[T]:
        self.left_out[kind] = max(0, len(ranked) - MOST[kind])
        return ranked[: MOST[kind]]

    def _of_kind(self, *kinds: str) -> list[Node]:
        found = [node for node in self.nodes.values() if node.kind in kinds]
        return sorted(found, key=lambda node: -len(self.wiring.done_to(node.id)))

    def _files(self) -> list[str]:
        """Folders come last: many tools are handed one, so who reads or writes it is seldom certain."""
        return sorted((node.id for node in self._of_kind("file") if _is_named(node.id)), key=_is_a_folder)

    def _acting(self, target: str, *relations: str) -> list[Edge]:
        """One edge for each function that does it."""
        firsts: dict[str, Edge] = {}
        for edge in self.wiring.done_to(target, *relations):
            firsts.setdefault(edge.source, edge)
        return list(firsts.values())

    def _done_from(self, start: str) -> list[Edge]:
        """Everything that it does, itself or through calls, nearest first."""
        reached = self.wiring.reached_from([start], "calls", "starts")
        return [edge for name in reached for edge in self.wiring.done_by(name)]

    def _targets(self, edges: Iterable[Edge], relation: str, *kinds: str) -> list[str]:
        return [edge.target for edge in edges if edge.relation == relation and self.nodes[edge.target].kind in kinds]

    def _components(self) -> Iterator[Sketch]:
        named = [node for node in self._of_kind("model", "process") if not node.id.endswith("*")]
        for node in self._chosen("component", named):
            users, name = self._acting(node.id, "calls", "starts"), node.id.partition(":")[2]
            who = listed(edge.source for edge in users)
            if node.kind == "model":
                name, label = (
                    f"{name.rpartition('::')[2]} model",
                    f"The model that {code(name.rpartition('::')[2])} asks",
                )
                text = f"{who} calls a model. Its version and parameters are uninspected: they are settled at run time."
            else:
                label = f"The program {code(name)}"
                text = f"It is started by {who}. What it does is uninspected: it is not in this source."
            claims = [[{"calls": {"by": edge.source, "what": node.id}} for edge in users]]
            yield Sketch(self.ids.new("RT-CMP", name), label, text, _places(users[:1]), claims)

    def _inputs(self) -> Iterator[Sketch]:
        files = [file for file in self._files() if not self._acting(file, "writes")]
        for file in self._chosen("input", files):
            yield self._object("RT-OBJ", file, "No code in this source is seen to write it.")

    def _stored(self) -> Iterator[Sketch]:
        files = [file for file in self._files() if self._acting(file, "writes")]
        for file in self._chosen(
            "stored file", sorted(files, key=lambda each: (_is_a_folder(each), not self._acting(each, "reads")))
        ):
            whole = self._object("MEM-OBJ", file, "How long it is kept is uninspected: that depends on the deployment.")
            yield whole
            fields = [
                each
                for each in self._targets(self.wiring.done_by(file), "contains", "field")
                if self._acting(each, "reads")
            ]
            writers = {each: frozenset(edge.source for edge in self._acting(each, "writes")) for each in fields}
            differing = list({group: each for each, group in reversed(writers.items()) if group}.values())[::-1]
            for name in differing[:_MOST_FIELDS] if len(differing) > 1 else ():
                part = self._object("MEM-OBJ", name, "Other fields of the file have other writers.")
                part.parent = whole.id
                yield part

    def _object(self, prefix: str, name: str, remark: str) -> Sketch:
        said, namesakes, claims, quoted = [], [], [], []
        for verb, done in (("writes", "written"), ("reads", "read")):
            edges = sorted(self._acting(name, verb), key=lambda edge: self._as_named(edge) != name)
            for spelling in dict.fromkeys(map(self._as_named, edges)):
                who = listed(edge.source for edge in edges if self._as_named(edge) == spelling)
                if spelling == name:
                    said.append(f"It is {done} by {who}.")
                else:
                    namesakes.append(f"{code(spelling)}, which may be the same file, is {done} by {who}.")
            claims.append([{verb: {"by": edge.source, "what": self._as_named(edge)}} for edge in edges])
            quoted += edges[:1]
        said += [] if claims[-1] else ["No code in this source is seen to read it."]
        file, _, key = name.partition("#")
        label = f"The field {code(key)} of {code(file)}" if key else f"The file {code(file)}"
        record = self.ids.new(prefix, f"{self._short_name(file)} {key}")
        return Sketch(record, label, " ".join([*said, remark, *namesakes]), _places(quoted), claims)

    def _as_named(self, edge: Edge) -> str:
        """The node, unless the function knows less of the path than the node says."""
        fullest = max(self.spelt.get((edge.source, edge.relation, edge.target), [edge.target]), key=len)
        return min(edge.target, fullest, key=len)

    def _short_name(self, file: str) -> str:
        """Its stem, after a word of its folder if other files have the same name."""
        folder, name = posixpath.split(file)
        namesakes = [words(each) for each in self.wiring.files if posixpath.basename(each) == name]
        own = [word for word in words(folder) if not all(word in each for each in namesakes)]
        return " ".join([*own[-1:], *words(posixpath.splitext(name)[0])[-2 if own else 0 :]])

    def _routes(self) -> Iterator[Sketch]:
        done = {
            node.id: self._done_from(node.id) for node in self._of_kind("entry") if not self._only_starts_another(node)
        }
        weight = {name: len({edge.target for edge in edges if self._is_effect(edge)}) for name, edges in done.items()}
        for name in self._chosen("entry point", sorted(done, key=lambda each: -weight[each])):
            node, edges = self.nodes[name], done[name]
            acting = {edge.source for edge in edges if self._is_effect(edge)}
            calls = [edge for edge in edges if edge.relation == "calls" and self.nodes[edge.target].path]
            steps = [edge for edge in calls if edge.target in acting and edge.target != name] or calls
            # A call that can go to several overrides says little about any one of them.
            targets = Counter((edge.path, edge.line) for edge in calls)
            surest = sorted(steps, key=lambda edge: (edge.path != node.path, targets[edge.path, edge.line] > 1))
            flags = [each for each in self._targets(edges, "contains", "flag") if each.startswith(f"flag:{node.path}:")]
            text = f"{code(name)} is an entry point."
            text += f" It runs {listed(edge.target for edge in steps)}." * bool(steps)
            text += f" It accepts {listed(each.rpartition(':')[2] for each in flags)}." * bool(flags)
            claims: Candidates = [
                [{"calls": {"by": name, "what": edge.target}} for edge in surest],
                [{"exists": each} for each in flags],
            ]
            places = _places([*calls[:1], *surest[:1]] or edges[:1]) or [(node.path, node.line)]
            record = self.ids.new("RT-RTE", posixpath.basename(name) if "__main__" not in name else name)
            yield Sketch(record, f"Run {code(name)}", text, places, claims, self._answers(edges))

    def _only_starts_another(self, entry: Node) -> bool:
        """As `if __name__ == "__main__": main()` does when `main` is a console command too."""
        acts = self.wiring.done_by(entry.id, "calls", "starts", "writes")
        return entry.id == entry.path and {self.nodes[edge.target].kind for edge in acts} == {"entry"}

    def _guards(self) -> Iterator[Sketch]:
        guards = [node for node in self._of_kind("function") if node.guard]
        for node in self._chosen("guard", guards):
            users = [edge for edge in self._acting(node.id, "calls") if edge.source != node.id]
            text = f"{code(node.id)} is taken for a guard, from its name and because it can end in more than one way. "
            text += f"It is called by {listed(edge.source for edge in users)}." if users else "No caller was found."
            guarded = [claim for call in users[:2] for claim in self._guarded_by(call)]
            called = [{"calls": {"by": edge.source, "what": node.id}} for edge in users]
            claims: Candidates = [[*guarded, *called[:2], {"exists": node.id}], [{"fails_closed": node.id}]]
            places = [(node.path, node.line), *_places(users[:1])]
            record = self.ids.new("EPI-RTE", node.id.rpartition("::")[2])
            answers = self._answers(self._done_from(node.id))
            yield Sketch(
                record,
                f"The check {code(node.id)}",
                text,
                places,
                claims,
                answers,
                function="check/evidence production",
            )

    def _guarded_by(self, call: Edge) -> list[dict[str, Any]]:
        """That it stops what follows: always, or else unless what is asked on the line before switches it off."""
        effects = list(dict.fromkeys(self._effects_after(call)))[:_MOST_EFFECTS]
        always = [{"guard": call.target, "effect": effect, "in": call.source} for effect in effects]
        asked = (edge for edge in self.wiring.done_by(call.source, "calls", "reads") if edge.line == call.line - 1)
        switches = [edge.target for edge in asked if self.nodes[edge.target].kind in _SWITCHES][:1]
        return [
            {"guards": each} for each in (*always, *(each | {"unless": one} for one in switches for each in always))
        ]

    def _effects_after(self, call: Edge) -> Iterator[str]:
        """What the caller goes on to do that leaves a mark, which is what a guard is there to stop."""
        for edge in (each for each in self.wiring.done_by(call.source) if each.line > call.line):
            kind = self.nodes[edge.target].kind
            if edge.relation == "writes" and kind == "file":
                yield f"writes {edge.target}"
            elif (
                kind == "function"
                and edge.relation == "calls"
                and any(map(self._is_effect, self._done_from(edge.target)))
            ):
                yield edge.target

    def _is_effect(self, edge: Edge) -> bool:
        kind = self.nodes[edge.target].kind
        return kind in ("model", "process") or edge.relation == "starts" or (kind, edge.relation) == ("file", "writes")

    def _answers(self, edges: list[Edge]) -> dict[str, str]:
        written = self._targets(edges, "writes", "file")
        kept = [file for file in written if self._acting(file, "reads")]
        asking = [edge.source for edge in edges if self.nodes[edge.target].kind == "model"]
        guards = [edge.target for edge in edges if edge.relation == "calls" and self.nodes[edge.target].guard]
        return {
            "Immediate return": uninspected("what the result means to its caller is not in the wiring"),
            "Later read-back": f"code in this source reads {listed(kept)}, which this route writes."
            if kept
            else uninspected("no file that it writes is seen to be read, and a reader may be outside this source"),
            "Delegated visibility": f"a model is asked by {listed(asking)}."
            if asking
            else uninspected("no model call was resolved, and a library or a process may make one"),
            "Selection predicate": f"it calls the checks {listed(guards)}."
            if guards
            else uninspected("its conditions were not interpreted"),
            "Invalidation or expiry": uninspected("the wiring does not show when its results stop applying"),
            "Activation or effect": f"it writes {listed(written)}."
            if written
            else uninspected("it writes no file whose name is known"),
            "Evidence limits": "drafted from resolved calls and file accesses. Nothing was run.",
        }

    def _promises(self, promises: list[Promise]) -> Iterator[Sketch]:
        for promise in self._chosen("promise", promises):
            stem = posixpath.splitext(posixpath.basename(promise.at.path))[0]
            text = (
                f"{code(promise.at.path)} states a {promise.kind}. Whether the code bears it out is uninspected: "
                "prose is decided only through a claim that is bound to it."
            )
            record = self.ids.new("EPI-CLM", f"{stem} {promise.kind}")
            yield Sketch(
                record, f"A {promise.kind} in {code(promise.at.path)}", text, [(promise.at.path, promise.at.line)]
            )


def _places(edges: Iterable[Edge]) -> list[tuple[str, int]]:
    return [(edge.path, edge.line) for edge in edges]


def _is_a_folder(file: str) -> bool:
    return "." not in posixpath.basename(file)


def _is_named(file: str) -> bool:
    return bool(posixpath.splitext(posixpath.basename(file))[0].strip("*._- ")) and {"#", "<"}.isdisjoint(file)
