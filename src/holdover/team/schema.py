"""The team store's schema, as the steps that build it. A released step is never edited."""

STEPS = (
    """
    CREATE SCHEMA holdover;

    CREATE TABLE holdover.version (number integer NOT NULL);
    INSERT INTO holdover.version VALUES (0);

    CREATE TABLE holdover.members (role name, project text, PRIMARY KEY (role, project));
    INSERT INTO holdover.members VALUES (current_user, '*');

    CREATE TABLE holdover.items (
        owner name DEFAULT current_user, kind text CHECK (kind IN ('session', 'memory', 'skill')), key text,
        project text, stamp text NOT NULL CHECK (length(stamp) <= 64),
        body text CHECK (octet_length(body) <= 67108864), revision bigint NOT NULL,
        PRIMARY KEY (owner, kind, key)
    );
    CREATE INDEX ON holdover.items (revision);
    CREATE INDEX ON holdover.items (project, revision);

    CREATE TABLE holdover.pages (
        owner name DEFAULT current_user, kind text, key text, number integer, stamp text NOT NULL,
        body text NOT NULL CHECK (octet_length(body) <= 67108864),
        PRIMARY KEY (owner, kind, key, number),
        FOREIGN KEY (owner, kind, key) REFERENCES holdover.items ON DELETE CASCADE
    );

    CREATE FUNCTION holdover.revise() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog AS
    $$ BEGIN NEW.revision := pg_current_xact_id()::text::bigint; RETURN NEW; END $$;
    CREATE TRIGGER revise BEFORE INSERT OR UPDATE ON holdover.items
    FOR EACH ROW EXECUTE FUNCTION holdover.revise();

    CREATE VIEW holdover.given WITH (security_barrier) AS
    SELECT project FROM holdover.members WHERE role = current_user;

    ALTER TABLE holdover.items ENABLE ROW LEVEL SECURITY;
    CREATE POLICY given ON holdover.items FOR SELECT USING (
        project IN (SELECT project FROM holdover.given)
        OR project IS NOT NULL AND '*' IN (SELECT project FROM holdover.given)
    );
    CREATE POLICY own ON holdover.items USING (owner = current_user) WITH CHECK (
        owner = current_user AND (
            project IS NULL OR body IS NULL
            OR EXISTS (SELECT FROM holdover.given WHERE given.project IN (items.project, '*'))
        )
    );

    ALTER TABLE holdover.pages ENABLE ROW LEVEL SECURITY;
    CREATE POLICY given ON holdover.pages FOR SELECT USING (EXISTS (
        SELECT FROM holdover.items i WHERE (i.owner, i.kind, i.key) = (pages.owner, pages.kind, pages.key)
    ));
    CREATE POLICY own ON holdover.pages USING (owner = current_user) WITH CHECK (EXISTS (
        SELECT FROM holdover.items i, holdover.given
        WHERE (i.owner, i.kind, i.key) = (pages.owner, pages.kind, pages.key) AND i.owner = current_user
        AND i.body IS NOT NULL AND given.project IN (i.project, '*')
    ));
    """,
)

# A role has its groups' projects too. It is no step, since every version of Holdover can work with it.
# PostgreSQL counts a superuser as a member of every role, which would have one pull all the projects.
GIVEN = """
    CREATE OR REPLACE VIEW holdover.given WITH (security_barrier) AS
    SELECT project FROM holdover.members WHERE role = current_user OR role IN (
        SELECT theirs.rolname FROM pg_roles theirs, pg_roles own
        WHERE own.rolname = current_user AND NOT own.rolsuper AND pg_has_role(theirs.oid, 'USAGE')
    )
"""
GRANT = """
    GRANT USAGE ON SCHEMA holdover TO {role};
    GRANT SELECT ON holdover.version, holdover.given TO {role};
    GRANT SELECT, INSERT, UPDATE ON holdover.items TO {role};
    GRANT SELECT, INSERT, UPDATE, DELETE ON holdover.pages TO {role};
"""
REVOKE = """
    REVOKE ALL ON ALL TABLES IN SCHEMA holdover FROM {role};
    REVOKE ALL ON SCHEMA holdover FROM {role};
"""
