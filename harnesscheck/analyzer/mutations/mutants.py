"""Applies edits to a program's source, and gives the result as another program."""

from collections.abc import Mapping, Sequence
from typing import Any

import libcst as cst
from libcst.metadata import CodeRange, MetadataWrapper, PositionProvider

from harnesscheck.analyzer.mutations.edits import Edit, as_unused_string, insert
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.sources.python import decode, parse
from harnesscheck.sources.snapshot import MemorySnapshot, Snapshot
from harnesscheck.types.errors import UnreadableError


class CannotMutateError(Exception):
    """The message says why, and completes "It was not calibrated: ..."."""


def mutant(program: Program, edits: Sequence[Edit]) -> Program:
    files = {}
    for path in dict.fromkeys(edit.path for edit in edits):
        try:
            module, positions = _parsed(program, path)
            changed = module.visit(_Applier([edit for edit in edits if edit.path == path], positions))
            parse(text := changed.code)
            files[path] = changed.bytes
        except (cst.ParserSyntaxError, cst.CSTValidationError, UnreadableError, RecursionError) as error:
            raise CannotMutateError(f"`{path}` could not be rewritten") from error
        if text == module.code:
            raise CannotMutateError(f"nothing to rewrite was found in `{path}`")
    return overlaid(program, files)


def overlaid(program: Program, files: Mapping[str, str | bytes], without: Sequence[str] = ()) -> Program:
    snapshot = _Without(MemorySnapshot(files, program.snapshot), without)
    return Program(snapshot, cache=program.cache, include=program.include, roles=program.roles)


def decoys(program: Program, edits: Sequence[Edit]) -> list[Edit]:
    """Puts the lines that the edits change back into their functions, as comments and unused strings."""
    found = []
    for edit in edits:
        module = program.code.module(edit.path)
        assert module
        lines = decode(program.snapshot.read(edit.path)).split("\n")[edit.line - 1 : edit.end_line]
        scope = module.scope_at(edit.line)
        home = scope.parent if scope.parent and scope.line == edit.line else scope
        found.append(insert(home, as_unused_string("\n".join(lines))))
    return found


@once_each
def _parsed(program: Program, path: str) -> tuple[cst.Module, Mapping[cst.CSTNode, CodeRange]]:
    module = cst.parse_module(program.snapshot.read(path))
    return module, MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)


class _Without(Snapshot):
    def __init__(self, whole: Snapshot, paths: Sequence[str]) -> None:
        super().__init__(whole.subject, set(whole.paths) - set(paths))
        self.whole = whole

    def blob_id(self, path: str) -> str:
        return self.whole.blob_id(path)

    def _read(self, path: str) -> bytes:
        return self.whole.read(path)


class _Applier(cst.CSTTransformer):
    def __init__(self, edits: list[Edit], positions: Mapping[cst.CSTNode, CodeRange]) -> None:
        super().__init__()
        self.edits, self.positions = edits, positions

    def on_visit(self, node: cst.CSTNode) -> bool:
        return bool(self._edits_in(node))

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        for edit in self._edits_in(original_node):
            updated_node = edit.change(updated_node, self.positions[original_node])
        if isinstance(original_node, cst.AssignTarget | cst.AugAssign) and updated_node.target.lpar:
            return updated_node.with_changes(target=original_node.target)  # a store is no read, and `None` no target
        return updated_node

    def _edits_in(self, node: cst.CSTNode) -> list[Edit]:
        at = self.positions.get(node)
        if at is None or isinstance(node, cst.Module | cst.Param):  # a parameter's range is only its name
            return self.edits if at else []
        decorators = getattr(node, "decorators", ())
        is_block = isinstance(node, cst.IndentedBlock)  # its first statement's decorators lie above its range
        first = 0 if is_block else self.positions[decorators[0]].start.line if decorators else at.start.line
        return [edit for edit in self.edits if first <= edit.end_line and edit.line <= at.end.line]
