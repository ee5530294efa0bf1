"""Its two modules import each other."""
