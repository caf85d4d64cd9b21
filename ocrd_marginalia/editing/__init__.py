"""`marginalia edit`: the report's front end with editing switched on, and the server behind it."""
