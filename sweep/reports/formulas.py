"""Laws and bounds as LaTeX mathematics."""

import ast

_FENCES = {
    "sqrt": (r"\sqrt{", "}"),
    "floor": (r"\lfloor ", r"\rfloor "),
    "ceil": (r"\lceil ", r"\rceil "),
    "abs": ("|", "|"),
}
_OPERATORS = {ast.Add: (" + ", 1), ast.Sub: (" - ", 1), ast.Mult: (r"\,", 2), ast.Div: ("/", 2)}
_POWER = 3


def mathematics(text: str) -> str | None:
    """An expression between dollars; None for other text, or syntax with no usual notation."""
    try:
        return f"${_typeset(ast.parse(text.strip().replace('^', '**'), mode='eval').body)}$"
    except (SyntaxError, ValueError):
        return None


def _typeset(node: ast.expr, least: int = 0) -> str:
    """Bracketed if it binds less tightly than `least`."""
    match node:
        case ast.Constant(value=int() | float() as number):
            digits, _, power = str(number).partition("e")
            return f"({digits} \\cdot 10^{{{int(power)}}})" if power else digits
        case ast.Name(id=name) if name.isascii():
            return name if len(name) == 1 else r"\mathrm{" + name.replace("_", r"\_") + "}"
        case ast.Call(func=ast.Name(id=name), args=arguments) if name.isalpha():
            opening, closing = _FENCES.get(name, (f"\\mathrm{{{name}}}(", ")"))
            return opening + ", ".join(map(_typeset, arguments)) + closing
        case ast.BinOp(left, ast.Pow(), right):
            text, binding = f"{_typeset(left, _POWER + 1)}^{{{_typeset(right)}}}", _POWER
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            sign, binding = _OPERATORS[type(operator)]
            first, second = _typeset(left, binding), _typeset(right, binding + 1)
            # Side by side, 2 * 3 would read as 23, and a / b * c as a / (b c).
            if isinstance(operator, ast.Mult) and (second[0].isdigit() or "/" in first):
                sign = r" \cdot "
            text = first + sign + second
        case _:
            raise ValueError(ast.unparse(node))
    return f"({text})" if binding < least else text
