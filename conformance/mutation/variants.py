"""Changes one place of a Python source at a time: an operator, a constant, a condition or a
statement."""

import ast
import copy
import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

OTHER_OPERATOR: dict[type, type] = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.FloorDiv, ast.FloorDiv: ast.Mult,
    ast.Div: ast.Mult, ast.Mod: ast.FloorDiv, ast.LShift: ast.RShift, ast.BitOr: ast.BitAnd,
    ast.And: ast.Or, ast.Or: ast.And, ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE,
    ast.GtE: ast.Gt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Is: ast.IsNot, ast.IsNot: ast.Is,
    ast.In: ast.NotIn, ast.NotIn: ast.In,
}


@dataclass(frozen=True)
class Variant:
    name: str  # It has no line number, so it outlasts edits elsewhere.
    file: str
    source: str


def replacements(node: ast.AST) -> Iterator[ast.AST]:
    changed = copy.copy(node)
    match changed:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign() if type(changed.op) in OTHER_OPERATOR:
            changed.op = OTHER_OPERATOR[type(changed.op)]()
            yield changed
        case ast.Compare(ops=[first, *rest]):
            changed.ops = [OTHER_OPERATOR[type(first)](), *rest]
            yield changed
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.If() | ast.IfExp():
            for value in (True, False):
                changed = copy.copy(changed)
                changed.test = ast.Constant(value)
                yield changed
    match node:
        case ast.Expr(value=ast.Call()) | ast.AugAssign() | ast.Assign(targets=[ast.Attribute()]):
            yield ast.Pass()


def places(node: ast.AST, scope: str = "") -> Iterator[tuple[ast.AST, str]]:
    """Leaves out type annotations and the text of errors, which no run sees."""
    yield node, scope
    if isinstance(node, ast.FunctionDef):
        scope = node.name
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "exc"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from places(child, scope)


class Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self._old, self._new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self._new if node is self._old else self.generic_visit(node)


def show(node: ast.AST) -> str:
    text = ast.unparse(node).splitlines()[0]
    return text if len(text) <= 50 else f"{text[:24]}...{text[-23:]}"


def variants_of(path: Path) -> Iterator[Variant]:
    text = path.read_text()
    seen: Counter[str] = Counter()
    for index, (node, scope) in enumerate(places(ast.parse(text))):
        for number, new in enumerate(replacements(node)):
            tree = ast.parse(text)
            old = list(places(tree))[index][0]
            source = ast.unparse(Replace(old, list(replacements(old))[number]).visit(tree))
            name = f"{path.stem}.{scope or 'module'}: {show(node)} => {show(new)}"
            seen[name] += 1
            yield Variant(name + (f" ({seen[name]})" if seen[name] > 1 else ""), path.name, source)


def sample(paths: list[Path], count: int) -> list[Variant]:
    """A hash of the name decides, so nobody chooses, and the sample is the same in each run."""
    every = [variant for path in paths for variant in variants_of(path)]
    return sorted(every, key=lambda each: hashlib.sha256(each.name.encode()).digest())[:count]
