"""Whatever rows a damaged file still holds, in a scratch database of the current format."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from holdover.store import schema
from holdover.store.pages import MAGIC, Cell, Pages

SESSION_NAMES = "sqlite_autoindex_sessions_1"  # the index on (id, agent)
_TYPES: dict[str, type | tuple[type, ...]] = {"TEXT": str, "INTEGER": (int, float), "REAL": (int, float)}


@dataclass
class Tree:
    """A table or an index. `columns` are its names and declared types, in the order that they are stored."""

    name: str
    root: int
    columns: list[tuple[str, str]]
    has_row_id: bool
    alias: int | None = None  # the column that is the row id

    def fits(self, cell: Cell) -> bool:
        """A row may be short, from before a migration added a column."""
        row_id, values = cell
        pairs = zip(values, self.columns, strict=False)
        return (
            (row_id is not None) == self.has_row_id
            and len(values) <= len(self.columns)
            and all(
                value is None or isinstance(value, _TYPES.get(kind, object)) for value, (_, kind) in pairs
            )
        )


class Salvage:
    """`damaged` names the tables of which rows may be missing. `names` holds each session's id and agent."""

    def __init__(self, pages: Pages) -> None:
        self.pages = pages
        self.db = sqlite3.connect("", isolation_level=None)
        self.damaged: set[str] = set()
        self.names: dict[int, tuple[str, str]] = {}

    def close(self) -> None:
        self.db.close()

    def read(self) -> None:
        header = self.pages.read(1)
        stated = int.from_bytes(header[60:64]) if header.startswith(MAGIC) else 0
        version = stated if 0 < stated <= len(schema.STEPS) else len(schema.STEPS)
        self.db.execute("BEGIN")
        schema.apply(self.db, schema.STEPS[:version])
        self._wanted = {*tables(self.db), SESSION_NAMES}
        seen: set[int] = set()
        broken = []
        for tree in self._trees():
            numbers, whole = self.pages.tree(tree.root, seen)
            if not whole:
                broken.append(tree)
            for number in numbers if tree.name in self._wanted else ():
                self._take(tree, self.pages.cells(number))
        self.damaged |= {tree.name for tree in broken}
        for number in range(2, self.pages.count + 1):
            if number not in seen:
                self._adopt(list(filter(None, self.pages.cells(number))), broken)
        schema.apply(self.db, schema.STEPS[version:])

    def _trees(self) -> list[Tree]:
        """Where the file no longer says which page a tree starts on, a new store's is the best guess."""
        usual = dict(self.db.execute("SELECT name, rootpage FROM sqlite_master WHERE rootpage"))
        roots = {}
        for number in range(1, self.pages.count + 1):
            if b"CREATE " in self.pages.read(number):
                for cell in self.pages.cells(number):
                    match cell:
                        case (int(), ["table" | "index", str(name), str(), int(root), _]) if name in usual:
                            roots[name] = root
        if roots.items() <= usual.items():
            roots = usual
        return [self._tree(name, roots.get(name, 0)) for name in usual]

    def _tree(self, name: str, root: int) -> Tree:
        run = self.db.execute
        (table,) = run("SELECT tbl_name FROM sqlite_master WHERE name = ?", (name,)).fetchone()
        declared = run("SELECT name, type, pk FROM pragma_table_info(?)", (table,)).fetchall()
        kinds = {column: kind for column, kind, _ in declared}
        if stored := run("SELECT name FROM pragma_index_xinfo(?)", (name,)).fetchall():
            return Tree(name, root, [(column, kinds.get(column, "INTEGER")) for (column,) in stored], False)
        keys = [index for index, (_, _, key) in enumerate(declared) if key]
        alias = keys[0] if len(keys) == 1 and declared[keys[0]][1] == "INTEGER" else None
        return Tree(name, root, list(kinds.items()), True, alias)

    def _adopt(self, cells: list[Cell], broken: list[Tree]) -> None:
        """A page that nothing points to belongs to the one broken tree that it fits.

        It cannot be a deleted one, since the store overwrites those.
        """
        fitting = [t for t in broken if all(t.fits(c) and len(c[1]) == len(t.columns) for c in cells)]
        if len(fitting) == 1 and fitting[0].name in self._wanted:
            self._take(fitting[0], cells)

    def _take(self, tree: Tree, cells: Iterable[Cell | None]) -> None:
        for cell in cells:
            if not (cell and tree.fits(cell) and self._insert(tree, *cell)):
                self.damaged.add(tree.name)

    def _insert(self, tree: Tree, row_id: int | None, values: list[object]) -> bool:
        if tree.name == SESSION_NAMES:
            match values:
                case [str(session), str(agent), int(number)]:
                    self.names[number] = session, agent
            return True
        values = [row_id if index == tree.alias else value for index, value in enumerate(values)]
        columns = ", ".join(f'"{column}"' for column, _ in tree.columns[: len(values)])
        try:
            self.db.execute(f"INSERT INTO {tree.name} ({columns}) VALUES ({marks(len(values))})", values)
        except (sqlite3.IntegrityError, OverflowError):
            return False
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_ERROR":  # which is what an index on bad JSON gives
                raise
            return False
        return True


def tables(db: sqlite3.Connection) -> list[str]:
    """All but SQLite's own, and the full-text index with the tables that it is made of."""
    sql = """SELECT name FROM sqlite_master AS t
        WHERE type = 'table' AND rootpage AND name NOT GLOB 'sqlite_*' AND NOT EXISTS (
            SELECT 1 FROM sqlite_master WHERE type = 'table' AND NOT rootpage AND t.name GLOB name || '_*'
        )"""
    return [name for (name,) in db.execute(sql)]


def marks(count: int) -> str:
    return ", ".join("?" * count)


def copy(source: sqlite3.Connection, target: sqlite3.Connection, table: str) -> int:
    """Add the rows that `target` lacks. Returns how many those are."""
    rows = source.execute(f"SELECT * FROM {table}")
    sql = f"INSERT OR IGNORE INTO {table} VALUES ({marks(len(rows.description))})"
    return target.executemany(sql, rows).rowcount
