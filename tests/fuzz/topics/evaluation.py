"""`exec`, `eval` and `compile`, and the namespaces that they read and write."""

from .topic import Topic, Variable, definitions, rules

PRELUDE = """\
class Defaulting(dict):
    def __missing__(self, name):
        if name == "step":
            return note(5)
        raise KeyError(name)
"""

DEFINITIONS = """
shared@@ = 1
def made@@(x):
    return x + shared@@
formula@@ = compile("count * 2 + step", "<formula>", "eval")
looping@@ = compile("for turn in range(4):\\n    count = (count + step + turn) % 99", "<looping>", "exec")
defining@@ = compile("def bump(by):\\n    global count\\n    count += by + step\\n    return count", "<def>", "exec")
"""

TOPIC = Topic(
    PRELUDE,
    definitions(DEFINITIONS),
    {"space": Variable("space scope", ["{'count': 1, 'step': 2}", "{'step': 0.5, 'count': 0}"], "{}.get('count')")},
    rules(
        spaces="3* $space ;; {'count': $n, 'step': $i} ;; {'step': 1}, $space ;; $space, Defaulting(count=$n)",
        int="""
            2* eval(formula@@, $spaces) ;; made@@($n) ;; shared@@ ;; $space["count"] ;; locals().get("$i", 0)
            (eval("$i + $n") if $rare else 0) ;; vars().get("$n", 0)
        """,
        event="""
            exec("shared@@ += 1", globals()) ;; exec(f"def made@@(x): return x * {$n}", globals())
            exec("global shared@@; shared@@ = $n", globals(), {"$n": $n}) ;; $space.pop("step", 0)
            $space.update(step=$n, range=lambda count: [7]) ;; exec("def broken(:")
        """,
        simple="""
            3* exec(looping@@, $spaces) ;; 4* if $rare: |>     $event
            2* if "bump" not in $same_space or $rare: |>     exec(defining@@, $same_space) \
            |> note($same_space["bump"]($k))
            if $rare: |>     exec("$same_i = 77") |> note($same_i)
            if $rare: |>     note(eval("[$i + x for x in range(2)]"))
            if $rare: |>     exec("raise KeyError($n)")
            if $rare: |>     exec("$l[0] = $n; $o.x += 1")
            $fresh = locals() |> $same_i += 1 |> note($fresh.get("$same_i")) |> del $fresh
            $space["step"] = $n % 5
            note(type(made@@)(made@@.__code__, {"shared" + "@@": $n})(shared@@))
        """,
    ),
)
