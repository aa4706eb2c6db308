"""Rewrites a rule into the CEL that the runtime knows, with calls to our own library for the rest."""

from kubevet.checks.schema.cel.inference import Types
from kubevet.checks.schema.cel.library import FUNCTIONS
from kubevet.checks.schema.cel.syntax import Node, parse
from kubevet.checks.schema.cel.values import NotEvaluatedError, plain_word, type_of
from kubevet.model.fields import Json, mapping

_TIMES = ("duration", "timestamp")
# These may give times, which Python cannot hand back. The number counts the target.
_IN_CEL = {
    ("min", 1): "{0}.sort()[0]",
    ("max", 1): "{0}.sort().reverse()[0]",
    ("isSorted", 1): "cel.bind(_l, {0}, _l == _l.sort())",
    ("sum", 1): "cel.bind(_s, _call('sum', [{0}]), type(_s) == string ? duration(_s) : _s)",
}
_OF_THE_RUNTIME = frozenset(
    """bool bytes double duration dyn int timestamp type uint size contains startsWith endsWith matches
    charAt format lowerAscii upperAscii split substring trim strings.quote distinct flatten reverse slice sort
    first last hasValue value or orValue optional.of optional.ofNonZeroValue optional.none optional.unwrap
    unwrapOpt getDate getDayOfMonth getDayOfWeek getDayOfYear getFullYear getHours getMilliseconds getMinutes
    getMonth getSeconds""".split()  # noqa: SIM905
)
_METERED = "cel.bind(_m, {0}, _call('spend', [_m]) ? _m : _m)"
_ONE_VARIABLE = {"existsOne": "exists_one", "transformList": "map"}


def translated(expression: str, schema: Json) -> str:
    tree = parse(expression)
    return _Writer(Types(tree, schema, old_is_optional=True)).write(tree)


class _Writer:
    def __init__(self, types: Types) -> None:
        self._types = types

    def write(self, node: Node) -> str:
        written = self._bare(node)
        is_input = node.form in ("select", "index") or (node.form == "name" and node.text == "self")
        return _with_times(written, self._types.of.get(node, {})) if is_input else written

    def _bare(self, node: Node) -> str:
        form, name, mark = node.form, node.text, "?" * node.is_optional
        if form == "call" and name == "has":
            return f"has({self._bare(node.parts[0])})"
        parts = [self.write(part) for part in node.parts]
        if form == "name":
            return "optional.none()" if name == "oldSelf" else name
        if form == "select":
            is_key = type_of(self._types.of.get(node.parts[0], {})) == "map"
            field = name if is_key else plain_word(name)
            return f"{parts[0]}.{mark}" + (field if field == name and name.isidentifier() else f"`{field}`")
        if form == "index":
            return f"{parts[0]}[{mark}{parts[1]}]"
        if form == "entry":
            return mark + ": ".join(parts)
        if form in ("list", "map"):
            return ("[{}]" if form == "list" else "{{{}}}").format(", ".join(parts))
        if form == "operator":
            return self._operator(node, parts)
        if form == "macro":
            return _macro(node, parts[0], parts[1:])
        return self._call(node, parts) if form in ("call", "method") else name

    def _operator(self, node: Node, parts: list[str]) -> str:
        sign = node.text
        if len(parts) != 2:
            return "({} ? {} : {})".format(*parts) if sign == "?" else f"({sign}{parts[0]})"
        left, right = parts
        list_type = self._types.of[node.parts[0]].get("x-kubernetes-list-type")
        if list_type in ("set", "map") and sign in ("==", "!="):
            return f"(_call('sameItems', [{left}, {right}]) {sign} true)"
        if list_type == "set" and sign == "+":
            return f"({left} + {right}).distinct()"
        if list_type == "map" and sign == "+":
            raise NotEvaluatedError("kubevet does not merge lists by their keys")
        if sign in ("&&", "||") and (node.parts[0].form, node.parts[0].text) == ("operator", sign):
            left = left[1:-1]  # a long chain would pass the runtime's limit on nesting
        return f"({left} {sign} {right})"

    def _call(self, node: Node, parts: list[str]) -> str:
        name, is_method = node.text, node.form == "method"
        if node in self._types.namespaced:
            name, is_method = f"{parts.pop(0)}.{name}", False
        if name not in FUNCTIONS and name not in _OF_THE_RUNTIME and (name, len(parts)) not in _IN_CEL:
            raise NotEvaluatedError(f"kubevet knows no function {name}()")
        if name in _TIMES and len(parts) == 1 and type_of(self._types.of[node.parts[0]]) == "string":
            return f"{name}(_call('{name}Text', [{parts[0]}]))"
        if is_method and (template := _IN_CEL.get((name, len(parts)))):
            return template.format(*parts)
        if name == "string" and len(parts) == 1 and not type_of(self._types.of[node.parts[0]]):
            return f"cel.bind(_s, {parts[0]}, type(_s) == map ? _call('string', [_s]) : string(_s))"
        if name in FUNCTIONS and name != "string":
            call = f"_call('{name}', [{', '.join(parts)}])"
            return f"optional.ofNonZeroValue({call})" if name in ("validate", "format.named") else call
        call = f"{parts.pop(0)}.{name}" if is_method else name
        call += f"({', '.join(parts)})"
        return _METERED.format(call) if name == "format" else call


def _with_times(written: str, schema: Json) -> str:
    name, held = type_of(schema), mapping(schema, "items")
    if name in _TIMES:
        return f"{name}({written})"
    if name in ("array", "optional") and (inner := _with_times("_t", held)) != "_t":
        return f"{written}.{'map' if name == 'array' else 'optMap'}(_t, {inner})"
    return written


def _macro(node: Node, target: str, bodies: list[str]) -> str:
    name, first = _ONE_VARIABLE.get(node.text, node.text), node.variables[0]
    if name.startswith(("map", "transform", "opt")) and name != "optFlatMap":
        bodies[-1] = _METERED.format(bodies[-1])  # a chain of these can double a value at each link
    elif name == "optFlatMap":
        bodies[-1] += f".optMap(_o, {_METERED.format('_o')})"
    if len(node.variables) == 1:
        return f"{target}.{name}({first}, {', '.join(bodies)})"
    if name == "transformMap":
        bodies[-1] = f"{{{first}: {bodies[-1]}}}"
    # The runtime has no macros of two variables: go through the keys or indexes, and look each one up.
    each = ", ".join(f"cel.bind({node.variables[1]}, _r[{first}], {body})" for body in bodies)
    loop = "(type(_r) == list ? lists.range(size(_r)) : _r)"
    if name.startswith("transformMap"):
        return f"cel.bind(_r, {target}, _call('merged', [{loop}.map({first}, {each})]))"
    return f"cel.bind(_r, {target}, {loop}.{name}({first}, {each}))"
