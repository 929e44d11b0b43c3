"""Numbers, tables and terms as text."""
