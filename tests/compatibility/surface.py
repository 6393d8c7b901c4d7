"""Every public name, one fact to a line, so that adding keeps the old lines and any break loses one.

docs/compatibility.md is the list of Python names. Their signatures are read from the source, since the repr of an
annotation differs between Pythons.
"""

import ast
import inspect
import re
from dataclasses import fields
from importlib import import_module
from textwrap import dedent

import click

from rollkeeper.chat.vocabulary import VOCABULARY
from rollkeeper.community.moderation import SANCTIONS
from rollkeeper.engine.registry import games
from rollkeeper.engine.table import Phase
from rollkeeper.runtime.metrics import METRICS
from rollkeeper.runtime.settings import SECRETS, Settings, variable
from rollkeeper_adapters.settings_file import platform_named, platforms
from rollkeeper_cli.main import rollkeeper
from rollkeeper_console.app import ROUTES
from tests.support import ROOT

PAGE = (ROOT / "docs/compatibility.md").read_text(encoding="utf-8")


def _rows(heading):
    table = PAGE.partition(f"\n| {heading} |")[2].partition("\n\n")[0]
    return dict(re.findall(r"^\| `([^`]+)` \| (.*) \|$", table, re.MULTILINE))


def _quoted(cell):
    return re.findall("`([^`]+)`", cell)


MODULES = {module: _quoted(cell) for module, cell in _rows("Module").items()}
UNPROMISED = {module: _quoted(cell) for module, cell in _rows("Not yet promised").items()}
CLASSES, ADDRESSES = _rows("Class"), [path for path in _quoted(PAGE) if path.startswith("/")]


def surface():
    return {*_python(), *_command_line(rollkeeper, "rollkeeper"), *_chat(), *_operation(), *_literals()}


def platform_settings():
    """Apart from the rest, because the platforms' libraries take ten seconds to import."""
    lines = set()
    for name in platforms():
        settings = platform_named(name).settings
        lines |= {f"platform {name} setting {each.name}" for each in settings}
        lines.add(f"platform {name} needs ({', '.join(each.name for each in settings if each.default is None)})")
    return lines


def _python():
    yield from described("rollkeeper.engine.Table.phase", inspect.getsource(Phase))
    for module, names in MODULES.items():
        for name in names:
            yield (path := f"{module}.{name}")
            thing = inspect.unwrap(getattr(import_module(module), name))
            inherited = [base for base in getattr(thing, "__mro__", ())[1:] if base.__module__.startswith("rollkeeper")]
            for part in [thing, *inherited] if inspect.isclass(thing) or inspect.isfunction(thing) else ():
                yield from described(path, dedent(inspect.getsource(part)))


def described(path, source):
    (node,) = ast.parse(source).body
    return set(_class(path, node) if isinstance(node, ast.ClassDef) else _function(path, node))


def _class(path, node):
    cell = next((cell for name, cell in CLASSES.items() if path.endswith(f".{name}")), "All but")
    header = " ".join(map(ast.unparse, [*node.decorator_list, *node.bases]))
    yield from (f"{path} is a {ast.unparse(base)}" for base in node.bases if not cell.startswith("Only"))
    # Others make these, so their fields' order and defaults matter.
    is_made = ("dataclass" in header or "NamedTuple" in header) and not cell.startswith("Only")
    members, needed = list(_members(node)), []
    for place, (name, member) in enumerate(members):
        is_field = isinstance(member, ast.AnnAssign)
        if "abstractmethod" in map(ast.unparse, getattr(member, "decorator_list", ())):
            needed.append(name)
        if is_field and not member.value and (is_made or "ABC" in header):
            needed.append(name)
        if (name in _quoted(cell)) != cell.startswith("Only"):
            continue
        if is_field:
            yield f"{path}.{name}: {ast.unparse(member.annotation)}"
            if is_made and "kw_only" not in header:
                yield f"{path}.{name} is field {place}"
        elif isinstance(member, ast.Attribute):
            yield f"{path}.{name}"
        else:
            yield from _function(f"{path}.{name}", member)
    if is_made or "ABC" in header:
        yield f"{path} needs ({', '.join(needed)})"


def _members(node):
    for member in node.body:
        if isinstance(member, ast.AnnAssign):
            yield member.target.id, member
        elif isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef) and not re.match("_[^_]", member.name):
            yield member.name, member
            for inner in ast.walk(member) if member.name == "__init__" else ():
                if isinstance(inner, ast.Attribute) and isinstance(inner.ctx, ast.Store) and inner.attr[0] != "_":
                    yield inner.attr, inner


def _function(path, node):
    given = node.args
    defaults = [None] * (len(given.args) - len(given.defaults)) + given.defaults
    parameters = [(f"{place} ", *each) for place, each in enumerate(zip(given.args, defaults, strict=True))]
    parameters += [("keyword ", *each) for each in zip(given.kwonlyargs, given.kw_defaults, strict=True)]
    parameters += [("*", given.vararg, None)] if given.vararg else []
    needed = [place.lstrip("0123456789 ") + ast.unparse(each) for place, each, default in parameters if default is None]
    marks = [each for each in map(ast.unparse, node.decorator_list) if each in ("property", "classmethod")]
    marks += ["async"] * isinstance(node, ast.AsyncFunctionDef)
    yield " ".join([f"{path}({', '.join(needed)}) -> {ast.unparse(node.returns)}", *marks])
    for place, each, default in parameters:
        if default is not None:
            yield f"{path} takes {place}{ast.unparse(each)} = {ast.unparse(default)}"


def _command_line(command, path):
    yield f"$ {path} needs ({', '.join(each.opts[-1] for each in command.params if each.required)})"
    for place, each in enumerate(each for each in command.params if isinstance(each, click.Argument)):
        yield f"$ {path} takes argument {place}"
        yield from (f"$ {path} {choice}" for choice in getattr(each.type, "choices", ()))
    for each in (each for each in command.params if isinstance(each, click.Option)):
        yield from (f"$ {path} {flag}{'' if each.is_flag else ' VALUE'}" for flag in [*each.opts, *each.secondary_opts])
    context = click.Context(command)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from _command_line(command.get_command(context, name), f"{path} {name}")


def _chat():
    yield from (f"chat {verb}" for verb in VOCABULARY)
    for game in games().values():
        yield from (f"game {game.id} order {verb}" for form in game.orders for verb in form.verbs)
        yield from (f"game {game.id} option {option.name} ({option.kind})" for option in game.options)


def _literals():
    """What no table lists, and so is found where the source spells it out."""
    files = (file for top in ("libs", "services") for file in (ROOT / top).rglob("*.py"))
    source = "".join(file.read_text(encoding="utf-8") for file in files if "_pb2" not in file.name)
    yield from (f"code {code}" for code in re.findall(r'\b(?:Refusal|retry_later)\(\s*"(\w+)"', source))
    yield from (f"code {each.refusal_code}" for each in SANCTIONS.values())
    yield from (f"setting {name}" for name in re.findall(r'"(ROLLKEEPER_(?:HOME|CACHE|SETTINGS))"', source))
    yield from (f"probe {path}" for path in re.findall(r'"(/(?:healthz|readyz|metrics))"', source))


def _operation():
    yield from (f"setting {variable(each.name)}" for each in fields(Settings))
    yield from (f"setting {variable(name)}_FILE" for name in SECRETS)
    yield from (f"metric {figure.name} {figure.kind} ({figure.label})" for figure in METRICS)
    paths = (
        re.sub(r"{(\w+)[^}]*}", lambda part: part[1].upper(), route.path) for route in ROUTES if route.method == "GET"
    )
    yield from (f"page {path}" for path in paths if path in ADDRESSES)
