# `name_key` and `body_key` find a skill's twin. They are null until the next skill is added.
SQL = """
    ALTER TABLE skill_versions ADD COLUMN name_key TEXT;
    ALTER TABLE skill_versions ADD COLUMN body_key TEXT;
    CREATE INDEX skill_versions_by_name ON skill_versions (name_key);
    CREATE INDEX skill_versions_by_body ON skill_versions (body_key);
"""
