"""Debezium's source connectors: which tables they capture, and the topic and columns of each."""

import re
from dataclasses import dataclass

from lineage_catalog.ingest.readers import jdbc
from lineage_catalog.ingest.readers.connect.config import Config, ConfigError, Known
from lineage_catalog.ingest.readers.connect.flows import Fields, Flow
from lineage_catalog.ingest.readers.connect.patterns import Pattern, allowed, last_names, pattern_list, spelled
from lineage_catalog.ingest.readers.connect.transforms import transformed
from lineage_catalog.ingest.readers.names import VARIABLE
from lineage_catalog.ingest.readers.parts import Place

SYSTEMS = {
    "mysql": "mysql",
    "mariadb": "mysql",
    "postgres": "postgres",
    "sqlserver": "tsql",
    "oracle": "oracle",
    "db2": "db2",
    "mongodb": "mongodb",
}
"""By the class's name, without `Connector`."""

_TABLES = ("table.include.list", "table.whitelist", "collection.include.list", "collection.whitelist")
_NOT_TABLES = ("table.exclude.list", "table.blacklist", "collection.exclude.list", "collection.blacklist")
_NOT_COLUMNS = ("column.exclude.list", "column.blacklist")
_ANY_OWNER = "zz_any"

Table = tuple[str, str]
"""As the lists name it: a schema, or a database where there are no schemas, and the table."""


def flows(config: Config, system: str, known: Known) -> list[Flow]:
    names = config.items("database.names", "database.dbname") if system in ("postgres", "tsql") else []
    found = []
    for database in names or [""]:
        capture = _Capture(config, system, database)
        found += [capture.flow(table) for table in capture.tables(known)]
    return found


@dataclass(frozen=True, slots=True)
class _Capture:
    config: Config
    system: str
    database: str
    """Only where it holds schemas."""

    def tables(self, known: Known) -> list[Table]:
        config = self.config
        level = "database" if self.system in ("mysql", "mongodb") else "schema"
        owners = pattern_list(config, f"{level}.include.list", f"{level}.whitelist")
        not_owners = pattern_list(config, f"{level}.exclude.list", f"{level}.blacklist")
        include, exclude = pattern_list(config, *_TABLES), pattern_list(config, *_NOT_TABLES)
        owner_names = [name for owner in owners for name in spelled(owner.text) or []]
        candidates: list[Table] = []
        for entry in include:
            candidates += self._named(entry, owner_names)
        if not include:
            message = "with no table.include.list every table is captured, and only those named elsewhere are known"
            config.warn("unknown-tables", config.start, message + ": list the tables to get them all")
        if not include or any(spelled(entry.text) is None for entry in include):
            candidates += self._seen(known) + self._defined(known, owners, include)
            candidates = self._with_read(candidates, known)
        if self.system in ("oracle", "db2"):
            candidates = [
                table if "${" in "".join(table) else (table[0].upper(), table[1].upper()) for table in candidates
            ]
        return [
            table
            for table in dict.fromkeys(candidates)
            if allowed(table[0], owners, not_owners) and allowed(".".join(table), include, exclude)
        ]

    def flow(self, table: Table) -> Flow:
        place = Place(self.system, (self.database, *table) if self.database else table, self._server())
        return Flow(place, self._topic(table), self.config.line(*_TABLES), self._fields(table, place), enveloped=True)

    def _named(self, entry: Pattern, owners: list[str]) -> list[Table]:
        names = spelled(entry.text)
        if names is None:
            message = f"{entry.key} has the pattern {entry.text}, and only the tables named elsewhere are known"
            self.config.warn("unknown-tables", entry.line, message + " to match it: list the tables to get them all")
            return [(owner, name) for owner in owners for name in last_names(entry.text) or []]
        tables = []
        for name in names:
            parts = re.findall(r"(?:\$\{[^{}]*\}|[^.])+", name)
            if len(parts) == 2:
                tables.append((parts[0], parts[1]))
            elif variable := VARIABLE.fullmatch(name):
                message = f"the tables are not known: set the variable {variable[1].rpartition(':')[2]}"
                raise ConfigError(message, entry.line, "unresolved-variable")
            else:
                owner = "database" if self.system in ("mysql", "mongodb") else "schema"
                message = f"{name} in {entry.key} matches no table: write it as {owner}.table"
                self.config.warn("unknown-tables", entry.line, message)
        return tables

    def _seen(self, known: Known) -> list[Table]:
        """Tables of this database that other connectors name."""
        home = (self.database,) if self.database else ()
        return [
            (place.name[-2], place.name[-1])
            for place in known.tables
            if len(place.name) > 1
            and (place.system, place.server, place.name[:-2]) == (self.system, self._server(), home)
        ]

    def _defined(self, known: Known, owners: list[Pattern], include: list[Pattern]) -> list[Table]:
        """The catalog has many systems' tables. One is ours if we name its database, or else its topic shows it."""
        tables = []
        for place in known.defined:
            if place.system not in ("", self.system) or len(place.name) < 2:
                continue
            home, table = [part.lower() for part in place.name[:-2]], (place.name[-2], place.name[-1])
            if home:
                ours = home == [self.database.lower()]
            else:
                owner_named = not (allowed(_ANY_OWNER, owners, []) and allowed(f"{_ANY_OWNER}.{table[1]}", include, []))
                ours = (owner_named and not self.database) or (
                    (owner_named or bool(place.system)) and any(topic in known.topics for topic in self._topics(table))
                )
            if ours:
                tables.append(table)
        return tables

    def _with_read(self, tables: list[Table], known: Known) -> list[Table]:
        """Adds those that known topics are named after. A topic also shows the case of its table's name."""
        start, merged = self._topic_start(), {topic for table in tables for topic in self._topics(table)}
        read = []
        for topic in known.topics:
            owner, _, name = topic.removeprefix(start).partition(self._delimiter())
            is_table = topic.startswith(start) and owner and name and "." not in name and "${" not in name
            if is_table and topic not in merged and topic in self._topics((owner, name)):
                read.append((owner, name))
        shown = {table for table in tables + read if self._topic(table) in known.topics}
        folded = {(owner.lower(), name.lower()) for owner, name in shown}
        return [table for table in tables + read if table in shown or table not in folded]

    def _topics(self, table: Table) -> list[str]:
        """After the routers."""
        flow = Flow(Place(self.system, table), self._topic(table), 0, enveloped=True)
        return [routed.topic for routed in transformed(flow, Config(self.config.values, self.config.start))]

    def _topic(self, table: Table) -> str:
        name = re.sub(r"(\$\{[^{}]*\})|[^A-Za-z0-9._-]", lambda m: m[1] or "_", self._delimiter().join(table))
        return self._topic_start() + name

    def _server(self) -> str | None:
        host, port = self.config.get("database.hostname"), self.config.get("database.port")
        return jdbc.server_named(self.system, f"{host}:{port}" if port else host) if host else None

    def _delimiter(self) -> str:
        return self.config.get("topic.delimiter") or "."

    def _topic_start(self) -> str:
        config = self.config
        strategy = config.get("topic.naming.strategy").rpartition(".")[2]
        if strategy and not re.fullmatch(r"(?:Default|Schema)(?:Unicode)?TopicNamingStrategy", strategy):
            message = "topics can't be named, as topic.naming.strategy is not one of Debezium's plain ones"
            raise ConfigError(message, config.line("topic.naming.strategy"), "unsupported-connector")
        parts = [config.need("topic.prefix", "database.server.name", "mongodb.name")]
        # SQL Server's topics have had the database in them since a connector could capture several.
        if self.system == "tsql" and config.get("database.names"):
            parts.append(self.database)
        return "".join(part + self._delimiter() for part in parts)

    def _fields(self, table: Table, place: Place) -> Fields:
        if self.system == "mongodb":
            return self._document_fields(table)
        include = pattern_list(self.config, "column.include.list", "column.whitelist")
        masks = [key for key in self.config.values if re.fullmatch(r"column\.mask\.with\.\d+\.chars", key)]
        exclude = pattern_list(self.config, *_NOT_COLUMNS) + [p for k in masks for p in pattern_list(self.config, k)]
        fields, start = Fields(), ".".join(table) + "."
        everything = [p for p in include if p.text.rstrip("$)").endswith((".*", ".+")) and p.matches(start + "\0")]
        for entries, keeps in (([] if everything else include, True), (exclude, False)):
            columns: list[str] = []
            for entry in entries:
                names = _columns(entry, start)
                if names is None:
                    message = f"{entry.key} has the pattern {entry.text}, so only table lineage is given"
                    self.config.warn("unknown-columns", entry.line, message + ": list the columns by name", place)
                    return Fields(known=False)
                columns += names
            if entries:
                fields = fields.only(columns) if keeps else fields.without(columns)
        return fields

    def _document_fields(self, table: Table) -> Fields:
        """MongoDB's lists are of `database.collection.field`, with * for any database or collection."""
        start = "".join(rf"(?:\*|{re.escape(part)})\." for part in table)
        gone = [
            re.fullmatch(start + r"([^.]+)", item)
            for item in self.config.items("field.exclude.list", "field.blacklist")
        ]
        renames = [re.fullmatch(start + r"([^.]+):(.+)", item) for item in self.config.items("field.renames")]
        return Fields().without([m[1] for m in gone if m]).renamed({m[1]: m[2] for m in renames if m})


def _columns(entry: Pattern, start: str) -> list[str] | None:
    """The columns of one table that a pattern over `schema.table.column` picks, if they can be told."""
    if not entry.could_start_with(start):
        return []
    whole = spelled(entry.text)
    names = last_names(entry.text) if whole is None else [name.rpartition(".")[2] for name in whole]
    return None if names is None else [name for name in names if entry.matches(start + name)]
