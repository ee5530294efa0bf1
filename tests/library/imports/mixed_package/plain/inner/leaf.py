"""It is two namespace packages deep."""
