"""Each context has its own values, and a copy does not see later changes."""

from _contextvars import Context, ContextVar, Token, copy_context

depth = ContextVar("depth", default=0)
name = ContextVar("name")
token = name.set("outer")
snapshot = copy_context()
keys = snapshot.keys()
with depth.set(1):
    print(depth.get(), snapshot.run(depth.get), Context().run(name.get, "unset"))
print(depth.get(), token.old_value is Token.MISSING, token.var.name)
snapshot.run(depth.set, 5)
print(len(keys), len(snapshot), snapshot[depth], depth in copy_context(), snapshot == snapshot.copy())

for action in (
    lambda: snapshot.run(name.reset, token),
    lambda: depth.reset(token),
    lambda: name.reset(token),
    lambda: name.reset(token),
    name.get,
    lambda: snapshot.run(snapshot.run, print),
    lambda: snapshot["depth"],
    lambda: ContextVar(1),
):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, str(error).rpartition(">")[2])
