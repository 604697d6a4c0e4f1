"""UNNEST, LATERAL VIEW and other functions that give rows. Their columns take their arguments' columns."""

from collections.abc import Sequence

from sqlglot import exp

from lineage_catalog.ingest.sql.dialects import words
from lineage_catalog.ingest.sql.naming import Part
from lineage_catalog.ingest.sql.query.expressions import function_name, reads, reads_all
from lineage_catalog.ingest.sql.query.scope import Scope
from lineage_catalog.ingest.sql.relations import Derived
from lineage_catalog.ingest.sql.text.wording import call_wording
from lineage_catalog.ingest.sql.values import NOTHING, Item, Output, Rows, Star, Value, computed

# The columns of built-in functions, where no alias names them. One column with no name takes the alias of the table.
_COLUMNS = {
    name: columns.split()
    for names, columns in {
        "explode explode_outer": "col",
        "posexplode posexplode_outer": "pos col",
        "flatten": "seq key path index value this",
        "split_to_table strtok_split_to_table": "seq index value",
        "json_each jsonb_each json_each_text jsonb_each_text each": "key value",
        "json_array_elements jsonb_array_elements json_array_elements_text jsonb_array_elements_text": "value",
        "string_split": "value",
        "open_j_s_o_n openjson": "key value type",
        "numbers": "number",
    }.items()
    for name in names.split()
}
_ONE_COLUMN = words(
    "unnest generate_series exploding_generate_series generate_subscripts range sequence generator regexp_matches"
    " regexp_split_to_table string_to_table json_object_keys jsonb_object_keys jsonb_path_query"
)
_OF_MAPS = words("explode explode_outer posexplode posexplode_outer")


def table_function(call: exp.Expr, alias: str, names: Sequence[str], ordinality: object, scope: Scope) -> Derived:
    """The rows of a call in FROM. `names` is the alias's column list."""
    while function_name(call) == "table" and call.expressions:
        call = call.expressions[0]
    line, function = scope.statement.line_of(call), function_name(call)
    text = call_wording(scope.statement, call)
    if function == "unnest":
        values = [computed(reads(argument, scope), text) for argument in call.expressions]
        ordinality = ordinality or call.args.get("offset")
    else:
        values = [computed(reads(call, scope), text)]
    everything = computed(values, text)
    items: list[Item]
    if isinstance(ordinality, exp.Expr):
        counter = [Output(scope.script.names.identifier(ordinality), everything, line)]
    elif ordinality:
        counted = len(names) > len(values)
        counter, names = (
            [Output(names[-1] if counted else "ordinality", everything, line)],
            names[: len(names) - counted],
        )
    else:
        counter = []
    defaults = _declared_columns(call, scope) or _COLUMNS.get(function, [])
    if function == "unnest" and not names and not alias and scope.script.dialect.unnest_spreads_structs:
        items = [Star(line, fill=everything)]
    elif names or defaults or function in _ONE_COLUMN:
        if function not in _OF_MAPS or not names:
            names = [*names, *defaults[len(names) :]] or [alias or function]
        held = values if len(values) == len(names) else [everything] * len(names)
        items = [Output(name, value, line) for name, value in zip(names, held, strict=True)]
    else:
        items = [Star(line, fill=everything)]
    if not everything.sources and not everything.candidates and function not in _ONE_COLUMN | _COLUMNS.keys():
        _report_unseen(call, function, scope, line)
    return Derived([*items, *counter], Rows(), otherwise=everything)


def outside_source(description: str, scope: Scope, line: int) -> Derived:
    """Rows that come from somewhere the analysis can't see into."""
    message = f"rows come from {description}, and what lies behind it is not known"
    scope.script.recorder.warn("unknown-source", line, message, scope.tables_read())
    return Derived([Star(line)], Rows(), otherwise=NOTHING)


def generated_columns(call: exp.Expr, value: Value, line: int, scope: Scope) -> list[Item] | None:
    """The columns of a function in a select list that gives several, or names its own."""
    if not scope.script.dialect.partition_columns:
        return None
    function = function_name(call)
    if function in _OF_MAPS:
        return [Output(name, value, line) for name in _COLUMNS[function]]
    if function in ("json_tuple", "parse_url_tuple"):
        return [Output(f"c{index}", value, line) for index in range(len(call.expressions) - 1)]
    return [Star(line, fill=value)] if function in ("inline", "inline_outer", "stack") else None


def script_columns(transform: exp.QueryTransform, rest: Sequence[exp.Expr], scope: Scope) -> list[Item]:
    """Hive's TRANSFORM. With no brackets around its AS list, the parser makes select-list items of the `rest`."""
    line = scope.statement.line_of(transform)
    value = computed(reads_all(transform.expressions, scope), call_wording(scope.statement, transform))
    declared = transform.args["schema"].expressions if transform.args.get("schema") else rest
    names = [scope.script.names.column(Part(node.alias_or_name)) for node in declared] or ["key", "value"]
    return [Output(name, value, line) for name in names]


def _declared_columns(call: exp.Expr, scope: Scope) -> list[str]:
    """The columns that JSON_TABLE, XMLTABLE or OPENJSON ... WITH declare."""
    if not isinstance(call, (exp.JSONTable, exp.XMLTable, exp.OpenJSON)):
        return []
    declarations = call.find_all(exp.JSONColumnDef, exp.OpenJSONColumnDef, exp.ColumnDef, bfs=False)
    return [scope.script.names.identifier(node) for node in declarations if node.this]


def _report_unseen(call: exp.Expr, function: str, scope: Scope, line: int) -> None:
    if not call.find(exp.Column) and not isinstance(call, (exp.JSONTable, exp.XMLTable)) and function != "stack":
        outside_source(f"the function {function}", scope, line)
