from . import first

seen = hasattr(first, "seen")
