"""More than one machine: the export file, and the team store on PostgreSQL."""
