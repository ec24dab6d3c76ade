"""The whole program, and the memo that its questions share."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property, wraps
from operator import attrgetter
from typing import Any, Literal, TypeVar

from harnesscheck.analyzer.codebase import Codebase, Progress
from harnesscheck.analyzer.link.calls import Links
from harnesscheck.analyzer.link.imports import Importer
from harnesscheck.analyzer.link.in_use import admit_imported
from harnesscheck.analyzer.values import Branch, Condition, Module, Op, Scope, Value
from harnesscheck.analyzer.vocabulary.words import words
from harnesscheck.sources.snapshot import Snapshot
from harnesscheck.types.claims import Roles

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)


class Program:
    """Rules report on the harness's own Python, on set-aside files that it imports, and on those in `include`."""

    def __init__(
        self,
        snapshot: Snapshot,
        *,
        cache: bool = True,
        include: Iterable[str] = (),
        progress: Progress | None = None,
        roles: Roles | None = None,
    ) -> None:
        self.snapshot = snapshot
        self.cache = cache
        self.include = frozenset(include)
        self.progress = progress
        self.roles = roles or Roles()
        self.unread: dict[str, str] = {}  # path -> reason; any reader may add to it
        self.cut_short: set[str] = set()  # the functions where a question ran out of effort
        self.answers: dict[object, Any] = {}
        self._by_word: dict[str, dict[str, list[str]]] = {}

    @cached_property
    def code(self) -> Codebase:
        code = Codebase(self.snapshot, self.unread, self.include, self.cache, self.progress)
        admit_imported(code, self.snapshot)
        return code

    @cached_property
    def links(self) -> Links:
        return Links(self.code, Importer(self.code, self.snapshot))

    @property
    def modules(self) -> list[Module]:
        return self.code.modules

    @cached_property
    def scopes(self) -> list[Scope]:
        return [scope for module in self.modules for scope in module.scopes]

    def find(self, op: Op, *names: str) -> Iterator[Value]:
        """Every value of that op with one of those names, or with any name if none is given."""
        wanted = frozenset(names)
        for scope in self.scopes_with(op, *names):
            values = scope.find(op)
            yield from [value for value in values if value.name in wanted] if names else values

    def scopes_with(self, op: Op | Literal["label", "condition"], *names: str) -> list[Scope]:
        """From the index alone. A "label" is a keyword or a dictionary's key; a "condition" is a kind of branch."""
        index = self.code.index(op)
        found = {scope for name in names or index for scope in index.get(name, ())}
        return sorted(found, key=attrgetter("path", "number"))

    def names(self, op: Op | Literal["label"]) -> Iterable[str]:
        """The names that values of that op have, to choose from before calling `find`."""
        return self.code.index(op).keys()

    def names_with(self, op: Op | Literal["label"], vocabulary: Iterable[str]) -> list[str]:
        """Those of `names(op)` that have one of these words. Far quicker than testing each. Sentences are left out."""
        if op not in self._by_word:
            by_word = self._by_word[op] = defaultdict(list)
            for name in self.names(op):
                for word in words(name) if " " not in name.strip() else ():
                    by_word[word].append(name)
        return sorted({name for word in vocabulary for name in self._by_word[op].get(word, ())})

    def scopes_named(self, vocabulary: Iterable[str]) -> list[Scope]:
        """The functions and classes whose own name has one of these words, in the order of `scopes`."""
        found = {number for word in vocabulary for number in self._scopes_by_word.get(word, ())}
        return [self.scopes[number] for number in sorted(found)]

    @cached_property
    def _scopes_by_word(self) -> dict[str, list[int]]:
        by_word = defaultdict(list)
        for number, scope in enumerate(self.scopes):
            for word in words(scope.name):
                by_word[word].append(number)
        return by_word

    def conditions(self, kind: Branch) -> Iterator[Condition]:
        for scope in self.scopes_with("condition", kind):
            yield from (condition for condition in scope.conditions if condition.kind == kind)

    def symbol(self, symbol_id: str) -> Scope | None:
        """The function, class or module with an id such as `gate.py::Gate.admit`."""
        path, _, name = symbol_id.partition("::")
        module = self.code.module(path) if path.endswith(".py") and path in self.snapshot else None
        return (
            next((scope for scope in reversed(module.scopes) if scope.qualified_name == name), None) if module else None
        )


def once(question: Callable[[Program], T]) -> Callable[[Program], T]:
    """Answers a whole-program question on first use, and keeps the answer with the program."""

    @wraps(question)
    def ask(program: Program) -> T:
        if question not in program.answers:
            program.answers[question] = question(program)
        answer: T = program.answers[question]
        return answer

    return ask


def once_each(question: Callable[[Program, Key], T]) -> Callable[[Program, Key], T]:
    """As `once`, for a question about one value or scope."""

    @wraps(question)
    def ask(program: Program, subject: Key) -> T:
        answers: dict[Key, T] = program.answers.setdefault(question, {})
        if subject not in answers:
            answers[subject] = question(program, subject)
        return answers[subject]

    return ask
