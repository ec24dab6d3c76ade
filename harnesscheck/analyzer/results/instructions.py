"""Where a page's commands, flags and defaults are not what the source has."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import takewhile

from harnesscheck.analyzer.entries import console_scripts
from harnesscheck.analyzer.flow.settings import flag_names
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.results.manual import is_in_docs, owns_its_folder
from harnesscheck.analyzer.results.mentions import Drift, confirmed, current_blocks, exists, is_created, is_placeholder
from harnesscheck.analyzer.results.parsers import Parser, is_handled_otherwise, parser_of
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.sources.markdown import Block
from harnesscheck.sources.pages import Page
from harnesscheck.sources.usage import Command, Option, commands, option
from harnesscheck.types.errors import UnreadableError

_RUNNER = re.compile(r"((uv|poetry|pdm|pipenv|hatch) run|sudo|time|nohup) (?!-)")
_OPTION_LIST = re.compile(r"\n *[-*|] +[`*]+(?:-|(\w+)(?=[`*]+(?:(?s:.{0,300})[Dd]efault| \|)))")
_STAND_IN = re.compile(r"-+((my|your|foo|some|other)[_-]?.*|x+|flags?|options?|args?|key|param)")
_CLONED = re.compile(r"git clone .*\s+cd ([\w.-]+)")
_CREATES = re.compile(r"\b(creat|sav|writ|nam|call|add|generat|download|clone|cat\b|touch|cp\b|title|filename|#)", re.I)


def command_drift(program: Program, page: Page) -> Iterator[Drift]:
    check = partial(_instruction_drift, program, page)
    if "```" in page.text and _sign(program).search(page.text) and _may_list_options(program, page):
        return check(current_blocks(page))
    return confirmed(check, page)


def _may_list_options(program: Program, page: Page) -> bool:
    """By a flag, or by the name of the setting that one fills."""
    return any(not name or name in flag_names(program) for name in _OPTION_LIST.findall(page.text))


@once
def _sign(program: Program) -> re.Pattern[str]:
    names = "|".join(map(re.escape, ("uv run", *console_scripts(program))))
    return re.compile(rf"\.(py|sh)\b|python[\d.]* -|(?:{names}) ")


def _instruction_drift(program: Program, page: Page, blocks: Iterable[Block]) -> Iterator[Drift]:
    context: list[Parser] = []  # of the commands shown so far in this section or tab
    listed: list[Option] = []
    default_column = None
    for block in blocks:
        if block.kind == "heading" or block.text.startswith('=== "'):
            yield from _option_drift(program, page, listed, context)
            context, listed = [], []
        elif block.header:
            default_column = next((n for n, cell in enumerate(block.cells) if cell.lower() == "default"), None)
        elif context and (entry := option(block, default_column)):
            listed.append(entry)
        elif _sign(program).search(block.text):
            for command in commands(block, _sign(program)):
                entry_point, words, missing = _resolve(program, page, command)
                if missing and _is_run_here(program, page, block):
                    yield Drift("paths", missing, page.at(command.line), f"runs `{missing}`, which does not exist")
                elif entry_point and (parser := parser_of(program, entry_point, words)):
                    context += [parser] * (block.kind == "code")
                    yield from _word_drift(program, page, command, words, parser)
    yield from _option_drift(program, page, listed, context)


def _resolve(program: Program, page: Page, command: Command) -> tuple[Scope | None, list[str], str]:
    """The entry point and its arguments, or else the first-party script that is missing."""
    words = list(command.words)
    while runner := _RUNNER.match(" ".join(words)):
        words = words[runner[0].count(" ") :]
    if words[0] in console_scripts(program):
        return console_scripts(program)[words[0]], words[1:], ""
    if re.fullmatch(r"python[\d.]*|bash|sh", words[0]):
        words = words[2:] if words[1:2] == ["-u"] else words[1:]
    elif not words[0].startswith("./") and len(words) == len(command.words):
        return None, [], ""
    if words[:1] == ["-m"] and len(words) > 1:
        name, rest = words[1], words[2:]
        stem = name.replace(".", "/")
        forms = [f"{root}{stem}{end}" for root in ("", "src/") for end in (".py", "/__main__.py")]
    elif words and words[0].endswith((".py", ".sh")):
        name, rest = words[0], words[1:]
        forms = [posixpath.normpath(name)]
    else:
        return None, [], ""
    folders = _working_folders(program, page)
    found = [path for at in folders for form in forms if (path := _join(at, form)) in program.snapshot]
    if found:
        return program.symbol(found[0]) if len(set(found)) == 1 else None, rest, ""
    is_missing = _is_missing(program, page, name, forms, folders)
    return None, [], name if is_missing and not any(is_created(program, form) for form in forms) else ""


@once_each
def _working_folders(program: Program, page: Page) -> list[str]:
    """Where the reader may be: above the page, or wherever it says to `cd`."""
    parts = page.path.split("/")[:-1]
    above = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
    entered = [each for path in re.findall(r"\bcd ([\w./-]+)", page.text) for each in (path, path.partition("/")[2])]
    return list(dict.fromkeys([*above, *(_join(folder, path) for path in entered for folder in above)]))


def _is_run_here(program: Program, page: Page, block: Block) -> bool:
    """An instruction, not a sentence's illustration, and not in some other checkout."""
    folders = _working_folders(program, page)
    # The main pages open with a clone of the harness itself, and a page further down may clone something else.
    cloned = _CLONED.findall(page.text) if "/" in page.path and not is_in_docs(page.path) else []
    entered = re.findall(r"\bcd (\S+)", block.text) + [name for name in cloned if not _is_own_name(program, name)]
    stays = all(any(exists(program, _join(at, path)) for at in folders) for path in entered)
    return block.kind == "code" and stays


def _is_own_name(program: Program, name: str) -> bool:
    with suppress(UnreadableError):
        return name.encode() in program.snapshot.read("pyproject.toml")
    return False


def _join(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def _is_missing(program: Program, page: Page, name: str, forms: list[str], folders: list[str]) -> bool:
    """Only a script in one of the harness's own folders, which the reader is not told to write."""
    if is_placeholder(name) or name.startswith(("/", "..")) or not owns_its_folder(program, page):
        return False
    if any(exists(program, _join(at, form)) for at in folders for form in forms):
        return False  # in a submodule, or behind a link
    if any(f"/{form}\n" in _listing(program) for form in forms):
        return False  # it is run from some other folder
    mentions = [line for line in page.text.split("\n") if posixpath.basename(forms[0]) in line]
    if any(_CREATES.search(line.partition(posixpath.basename(forms[0]))[0]) for line in mentions):
        return False
    if "/" not in forms[0]:
        beside = posixpath.dirname(page.path)
        has_scripts = any(posixpath.dirname(path) == beside for path in program.code.python_paths)
        return has_scripts and name.endswith((".py", ".sh")) and page.path.lower().endswith("readme.md")
    tops = {form.removeprefix("src/").partition("/")[0] for form in forms if "/" in form.removeprefix("src/")}
    is_module = not name.endswith((".py", ".sh"))
    inner = [f"{root}{top}/__init__.py" if is_module else top for top in tops for root in ("", "src/")]
    return (not is_module or "." in name) and any(exists(program, _join(at, each)) for at in folders for each in inner)


@once
def _listing(program: Program) -> str:
    return "".join(f"{path}\n" for path in program.snapshot.paths if path.endswith((".py", ".sh")))


def _word_drift(program: Program, page: Page, command: Command, words: list[str], parser: Parser) -> Iterator[Drift]:
    where = parser.at
    shown = " ".join([*command.words[: len(command.words) - len(words)], *takewhile(_is_word, words[:2])])
    if words and parser.subcommands and _is_word(words[0]) and words[0] not in parser.subcommands:
        if words[0] not in program.names("const") and not is_placeholder(words[0]):
            yield Drift("commands", shown, page.at(command.line), f"runs `{shown}`, which is not a command", where)
        return
    for word in takewhile(lambda word: word != "--", words):
        flag = word.partition("=")[0]
        if re.fullmatch(r"--?[A-Za-z][\w-]*", flag) and not _accepted(program, [parser], flag):
            text = f"passes `{flag}` to `{shown}`, which has no such flag"
            yield Drift("flags", f"{parser.declared.id} {flag}", page.at(command.line_of(flag)), text, where, flag)


def _is_word(word: str) -> bool:
    return bool(re.fullmatch(r"[a-z][a-z-]*", word))


def _accepted(program: Program, parsers: list[Parser], flag: str) -> bool:
    known = any(each.accepts(flag) for each in parsers) or is_handled_otherwise(program, flag)
    return known or bool(_STAND_IN.fullmatch(flag))


def _option_drift(program: Program, page: Page, listed: list[Option], context: list[Parser]) -> Iterator[Drift]:
    """A list is about the commands above it if they accept at least a third of its flags."""
    flagged = [each for each in listed if each.names[0].startswith("-")]
    unknown = [each for each in flagged if not any(_accepted(program, context, name) for name in each.names)]
    if 3 * len(unknown) > 2 * len(flagged):
        return
    for each in unknown:
        name, parser = max(each.names, key=len), context[-1]
        text = f"lists `{name}` for {parser.declared.path}, which has no such flag"
        where = parser.at
        yield Drift("flags", f"{parser.declared.id} {name}", page.at(each.line), text, where, name)
    for each in (each for each in listed if each.default):
        name = max(each.names, key=len)
        declared = [flag for parser in context for flag in parser.flag(name)]
        values = [x for flag in declared for x in (_constants(program, flag.default) if flag.default else [None])]
        if values and not any(_may_be(each.default, value) for value in values):
            text = f"gives `{each.default}` as the default of `{name}`, which is `{values[0]}`"
            where = declared[0].declaration.at("the default")
            yield Drift("defaults", f"{declared[0].id} default", page.at(each.line), text, where, name)


def _constants(program: Program, value: Value, depth: int = 0) -> Iterator[object]:
    """Each constant that a default can be, with None for one that is not known."""
    for each in value.alternatives():
        definitions = program.links.exported(each) if each.op in ("name", "attr", "import") and depth < 6 else []
        yield from [] if definitions else [each.const if each.op == "const" else None]
        for definition in definitions:
            yield from _constants(program, definition, depth + 1)


def _may_be(stated: str, value: object) -> bool:
    """An empty default is often filled in later."""
    if isinstance(value, int | float) and not isinstance(value, bool) and value > 0:
        with suppress(ValueError):
            return float(stated.replace(",", "").replace("_", "")) == value
    elif isinstance(value, str) and value and not is_placeholder(stated):
        stated, value = (text.lower().strip("./") for text in (stated, value))
        return stated.endswith(value) or value.endswith(stated) or stated.startswith(f"{value}/")
    return True
