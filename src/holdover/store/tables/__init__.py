"""The first format's tables, by feature. A later format is a new step in `migrations`, never an edit here."""
