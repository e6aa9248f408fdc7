"""Mechanical mutants of a function: operators, constants, axes, indices, names and dropped lines.

mutmut and cosmic-ray know nothing of axes, transposes or numpy's functions, and are built to run a
test suite rather than to hand over source text.
"""

import ast
import copy

OPERATORS = [
    [ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Pow],
    [ast.BitAnd, ast.BitOr, ast.BitXor],
    [ast.Gt, ast.GtE, ast.Lt, ast.LtE, ast.Eq, ast.NotEq],
]
NAMES = [
    ["sum", "mean", "max", "prod"],
    ["maximum", "minimum"],
    ["abs", "square", "sign"],
    ["ones", "zeros"],
    ["N", "C"],
    ["W", "X"],
    ["dW", "db"],
    ["j", "label"],
    ["float", "int"],
    ["l1_penalty", "l2_penalty"],
    ["l1_gradient", "l2_gradient"],
]


def _others(families, member):
    return [other for family in families if member in family for other in family if other != member]


def _with(node, **fields):
    return type(node)(**{name: getattr(node, name, None) for name in node._fields} | fields)


def _replacements(node):
    match node:
        case ast.BinOp(left, op, right):
            yield from (_with(node, op=other()) for other in _others(OPERATORS, type(op)))
            yield from (left, right, _with(node, left=right, right=left))
        case ast.AugAssign(target, op, value):
            yield from (_with(node, op=other()) for other in _others(OPERATORS, type(op)))
            yield ast.Assign([target], value, lineno=0)
        case ast.Compare(ops=[op]):
            yield from (_with(node, ops=[other()]) for other in _others(OPERATORS, type(op)))
        case ast.UnaryOp(operand=operand) | ast.Attribute(operand, "T"):
            yield operand
        case ast.Constant(int() | float() as value):
            yield from map(ast.Constant, {value + 1, value - 1, value + 1e-6, -value} - {value})
        case ast.Constant("l1" | "l2" as text):
            yield ast.Constant({"l1": "l2", "l2": "l1"}[text])
        case ast.Attribute(attr=name):
            yield from (_with(node, attr=other) for other in _others(NAMES, name))
        case ast.Name(name, ast.Load()):
            yield from (_with(node, id=other) for other in _others(NAMES, name))
        case ast.Subscript(slice=ast.Tuple([first, second])):
            yield _with(node, slice=ast.Tuple([second, first], ast.Load()))
        case ast.Call(args=args, keywords=keywords):
            yield _with(node, keywords=[]) if keywords else _with(node, args=args[:-1])
            if not keywords and getattr(node.func, "attr", "") == "sum":
                yield _with(node, keywords=[ast.keyword("axis", ast.Constant(0))])
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Return | ast.Continue):
        yield ast.Pass()


def mutants(code):
    """Every different text that one change to this function gives. Annotations are left alone."""
    tree = ast.parse(code)
    function = tree.body[0]
    function.returns = None
    for argument in function.args.args:
        argument.annotation = None
    found = {ast.unparse(tree)}
    for node in list(ast.walk(tree)):
        for replacement in _replacements(node):
            # deepcopy puts whatever its memo holds in the place of the original.
            text = ast.unparse(copy.deepcopy(tree, {id(node): replacement}))
            if text not in found:
                found.add(text)
                yield text
