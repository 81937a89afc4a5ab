"""The allow-list over a sqlglot tree. What it does not know, it refuses."""

import re

import sqlglot
from sqlglot import exp

from core.data.live.dialects import POSTGRES, TRINO, Dialect
from core.errors import Refusal

ONLY_READS = "A live source can only be read, by one SELECT."

_STRUCTURE = """
    Select Union Intersect Except Subquery With CTE From Join Lateral Table TableAlias Values Where Group Rollup Cube
    GroupingSets Having Order Ordered Limit Offset Fetch LimitOptions Distinct Window WindowSpec Filter WithinGroup
    IgnoreNulls Alias Column Identifier Star Literal Null Boolean Var Paren Tuple Array Interval DataType DataTypeParam
"""
_OPERATORS = """
    And Or Not EQ NEQ GT GTE LT LTE NullSafeEQ NullSafeNEQ Is In Between Like ILike Escape Exists Any All Add Sub Mul
    Div IntDiv Mod Neg DPipe Case If Cast TryCast Try Coalesce Nullif Greatest Least AtTimeZone
"""
_FUNCTIONS = """
    Count CountIf Sum Avg Min Max AnyValue ArgMax ArgMin LogicalAnd LogicalOr Median PercentileCont PercentileDisc Mode
    ApproxDistinct ApproxQuantile Stddev StddevPop StddevSamp Variance VariancePop Corr CovarPop CovarSamp RegrSlope
    RegrIntercept GroupConcat Grouping RowNumber Rank DenseRank PercentRank CumeDist Ntile Lag Lead FirstValue LastValue
    NthValue Abs Sign Round Floor Ceil Trunc Sqrt Pow Exp Ln Log WidthBucket Lower Upper Initcap Length Trim Substring
    Left Right Concat ConcatWs Replace Reverse SplitPart StrPosition StartsWith Contains RegexpLike RegexpILike
    RegexpReplace RegexpExtract CurrentDate CurrentTimestamp Date DateTrunc TimestampTrunc Extract Year Quarter Month
    Week WeekOfYear Day DayOfMonth DayOfWeek DayOfWeekIso DayOfYear Hour Minute Second DateAdd DateSub DateDiff LastDay
    DateFromParts TimeToStr StrToDate StrToTime TimeToUnix UnixToTime TsOrDsToDate
"""
_NODES = {getattr(exp, name) for name in f"{_STRUCTURE} {_OPERATORS} {_FUNCTIONS}".split()}
_UNPARSED_FUNCTIONS = {POSTGRES: {"age"}, TRINO: {"date_parse", "last_day_of_month", "year_of_week"}}
_TYPES = {
    exp.DataType.Type[name]
    for name in (
        *("BOOLEAN", "TINYINT", "SMALLINT", "INT", "BIGINT", "DECIMAL", "FLOAT", "DOUBLE", "CHAR", "VARCHAR", "TEXT"),
        *("DATE", "TIME", "DATETIME", "TIMESTAMP", "TIMESTAMPNTZ", "TIMESTAMPTZ", "INTERVAL"),
    )
}
_TABLE_PARTS = {"this", "db", "catalog", "alias"}
_WORDS = re.compile(r"[A-Za-z_ ]*")
_NUMBER = re.compile(r"-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_DURATION = re.compile(r"[A-Za-z0-9 .:+-]*")


def parse_one(sql: str, grammar: str) -> exp.Expr:
    try:
        statements = [tree for tree in sqlglot.parse(sql, read=grammar) if tree and not isinstance(tree, exp.Semicolon)]
    except sqlglot.errors.SqlglotError as error:
        near = "".join(f" near “{each['highlight']}”" for each in getattr(error, "errors", [])[:1])
        raise Refusal(f"That SQL could not be read{near}. Check its syntax.") from None
    if len(statements) != 1:
        raise Refusal(ONLY_READS)
    return statements[0]


def check_tree(tree: exp.Expr, dialect: Dialect) -> None:
    if not isinstance(tree, exp.Query):
        raise Refusal(ONLY_READS)
    for node in tree.walk():
        if not _is_allowed(node, dialect):
            raise Refusal(_objection(node))


def _is_allowed(node: exp.Expr, dialect: Dialect) -> bool:
    match node:
        case exp.Anonymous():
            return isinstance(node.this, str) and node.this.lower() in _UNPARSED_FUNCTIONS.get(dialect, ())
        case _ if type(node) not in _NODES:
            return False
        case exp.Literal() if not node.is_string:
            return bool(_NUMBER.fullmatch(node.name))
        case exp.Literal() if isinstance(node.parent, exp.Interval):
            return bool(_DURATION.fullmatch(node.name))
        case exp.Literal() | exp.Identifier():
            # What a backslash means elsewhere depends on settings that we do not control.
            return "\0" not in node.name and (dialect in (POSTGRES, TRINO) or "\\" not in node.name)
        case exp.DataType():
            return node.this in _TYPES or isinstance(node.this, exp.Interval)
        case exp.Table():
            plain = all(isinstance(node.args.get(key), exp.Identifier | None) for key in ("this", "db", "catalog"))
            return plain and {key for key, value in node.args.items() if value} <= _TABLE_PARTS
        case exp.Lateral() if not isinstance(node.this, exp.Subquery):
            return False
    # Keywords and units are held as bare text, and are written out unquoted.
    values = (each for value in node.args.values() for each in (value if isinstance(value, list) else [value]))
    return all(_WORDS.fullmatch(value) for value in values if isinstance(value, str))


def _objection(node: exp.Expr) -> str:
    match node:
        case exp.DML() | exp.DDL() | exp.Into() | exp.Lock() | exp.Command():
            return ONLY_READS
        case exp.Table() | exp.Lateral():
            what = "Anything in FROM but a table's name or a subquery"
        case exp.DataType():
            what = f"The type {node.sql(comments=False)[:40]}"
        case exp.Func():
            what = f"The function {(node.name if isinstance(node, exp.Anonymous) else node.sql_name()).lower()[:40]}"
        case _:
            what = f"That kind of {node.key}" if type(node) in _NODES else f"That kind of expression ({node.key})"
    return f"{what} is not available on a live source. Write it another way."
