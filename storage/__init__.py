"""Tables, migrations and their queries. Every query is scoped to one company."""
