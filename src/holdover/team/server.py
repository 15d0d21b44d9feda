"""Connecting to the team store, setting it up, and its members."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from holdover.errors import HoldoverError, NotFoundError
from holdover.reports import Member
from holdover.store.clean import scrub
from holdover.team import schema

try:
    import psycopg
    from psycopg import sql
except ImportError as error:
    raise HoldoverError(
        "a team store needs psycopg; install Holdover with its extra, holdover[team]"
    ) from error

Connection = psycopg.Connection[tuple[Any, ...]]
Key = tuple[str, str, str]  # owner, kind, key
OLDEST_SERVER = 13
# The address overrides these. With them a server that has gone silent is given up within a minute.
_DEFAULTS = {
    "application_name": "holdover",
    "keepalives_idle": "20",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "tcp_user_timeout": "60000",
}


@contextmanager
def connect(url: str, *, check: bool = True) -> Iterator[Connection]:
    """psycopg's errors come out as ours."""
    try:
        given: dict[str, Any] = {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", "5"), **_DEFAULTS}
        given |= psycopg.conninfo.conninfo_to_dict(url) | {"client_encoding": "UTF8"}
        with psycopg.connect(autocommit=True, **given) as connection:
            # A client that is put to sleep in mid-push must not hold up the user's other machines.
            connection.execute("SET idle_in_transaction_session_timeout = '5min'; SET lock_timeout = '6min'")
            connection.execute("SET default_transaction_isolation = 'read committed'")
            # Every query goes by an index. A plan made while the tables were small would outlive that.
            connection.execute("SET enable_seqscan = off; SET jit = off")
            if check and (found := _version(connection)) < len(schema.STEPS):
                state = "is from an older version of Holdover" if found else "is not set up"
                raise HoldoverError(f"the team store {state}; its owner must run `holdover remote init`")
            yield connection
    except psycopg.errors.InsufficientPrivilege as error:
        raise HoldoverError(
            f"the team store refused: {_words(error)}. Only its owner sets it up and manages its members; "
            "`holdover remote grant` adds one"
        ) from None
    except psycopg.Error as error:
        cause = _words(error)
        hint = "; put it in ~/.pgpass or in PGPASSWORD" if "no password supplied" in cause else ""
        raise HoldoverError(f"cannot use the team store: {cause}{hint}") from None


def _words(error: psycopg.Error) -> str:
    return " ".join(scrub(error.diag.message_primary or str(error)).split())


def value(connection: Connection, query: str, *values: object) -> Any:
    row = connection.execute(query, values or None).fetchone()
    return row[0] if row else None


def look_up(
    connection: Connection, table: str, columns: str, keys: Sequence[Key]
) -> Iterator[tuple[Any, ...]]:
    """The rows with these keys, each as its key and then `columns`.

    OFFSET 0 forces one probe of the index for each key. Left to join them, the planner reads all of the
    owner's rows for every batch.
    """
    query = f"""SELECT * FROM unnest(%s::name[], %s::text[], %s::text[]) AS wanted (owner, kind, key),
        LATERAL (
            SELECT {columns} FROM holdover.{table}
            WHERE (owner, kind, key) = (wanted.owner, wanted.kind, wanted.key) OFFSET 0
        ) AS found"""
    for row in connection.cursor().stream(query, [[key[part] for key in keys] for part in range(3)]):
        yield row[:3], *row[3:]


def _version(connection: Connection) -> int:
    if not value(connection, "SELECT 1 FROM pg_namespace WHERE nspname = 'holdover'"):
        return 0
    found: int = value(connection, "SELECT number FROM holdover.version")
    if found > len(schema.STEPS):
        raise HoldoverError(
            f"the team store is from a newer version of Holdover (format {found}; this one knows up to "
            f"{len(schema.STEPS)}): upgrade Holdover to use it"
        )
    return found


def migrate(connection: Connection) -> None:
    if connection.info.server_version < OLDEST_SERVER * 10000:
        raise HoldoverError(f"a team store needs PostgreSQL {OLDEST_SERVER} or later")
    encoding = connection.info.parameter_status("server_encoding")
    if encoding not in ("UTF8", "SQL_ASCII") and not _version(connection):
        raise HoldoverError(
            f"a database in {encoding} cannot hold every text; create one with `createdb --encoding UTF8`"
        )
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(hashtext('holdover.schema'))")
        for step in schema.STEPS[_version(connection) :]:
            connection.execute(step)
        connection.execute("UPDATE holdover.version SET number = %s", [len(schema.STEPS)])
        connection.execute(schema.GIVEN)


def members(connection: Connection) -> list[Member]:
    query = (
        "SELECT role, array_agg(project ORDER BY project) FROM holdover.members GROUP BY role ORDER BY role"
    )
    return [Member(*row) for row in connection.execute(query)]


def grant(connection: Connection, role: str, project: str) -> None:
    if not _exists(connection, role):
        raise NotFoundError(f"PostgreSQL has no role {role!r}; create it first, with `createuser --pwprompt`")
    with connection.transaction():
        connection.execute(
            "INSERT INTO holdover.members VALUES (%s, %s) ON CONFLICT DO NOTHING", [role, project]
        )
        connection.execute(sql.SQL(schema.GRANT).format(role=sql.Identifier(role)))
        connection.execute(schema.GIVEN)


def revoke(connection: Connection, role: str, project: str | None) -> None:
    """What the member has pushed stays."""
    if role == value(
        connection, "SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'holdover'"
    ):
        raise HoldoverError(f"{role} owns the team store, so nothing can be kept from it")
    with connection.transaction():
        query = "DELETE FROM holdover.members WHERE role = %s AND project = coalesce(%s, project)"
        if not connection.execute(query, [role, project]).rowcount:
            what = f"was not given {project}" if project else "is not a member"
            raise NotFoundError(f"{role!r} {what}; `holdover remote members` lists who has what")
        left = value(connection, "SELECT 1 FROM holdover.members WHERE role = %s", role)
        if not left and _exists(connection, role):
            connection.execute(sql.SQL(schema.REVOKE).format(role=sql.Identifier(role)))


def _exists(connection: Connection, role: str) -> bool:
    return bool(value(connection, "SELECT 1 FROM pg_roles WHERE rolname::text = %s", role))


def given(connection: Connection) -> list[str]:
    query = "SELECT DISTINCT project FROM holdover.given ORDER BY 1"
    return [project for (project,) in connection.execute(query)]


def held(connection: Connection) -> list[tuple[str, str]]:
    """The kinds and keys of the user's own items, but for the forgotten ones."""
    query = "SELECT kind, key FROM holdover.items WHERE owner = current_user AND body IS NOT NULL"
    return [(kind, key) for kind, key in connection.execute(query)]
