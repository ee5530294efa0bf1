from . import second

seen = second.seen
