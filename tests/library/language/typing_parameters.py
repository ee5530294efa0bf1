import copy
import pickle
import weakref
from typing import (Callable, Concatenate, Generic, NamedTuple, NoDefault, ParamSpec, Protocol, TypeAliasType,
                    TypedDict, TypeVar, TypeVarTuple, get_args, get_origin, get_type_hints, runtime_checkable)


def show(*sources):
    for source in sources:
        try:
            print(source, "->", repr(eval(source)))
        except Exception as error:
            print(source, "raises", type(error).__name__, error)


T = TypeVar("T", bound=int, default=bool)
U = TypeVar("U", str, bytes, covariant=True)
V = TypeVar("V", contravariant=True)
P = ParamSpec("P")
Ts = TypeVarTuple("Ts")
show("T, U, V, P, Ts, P.args, P.kwargs, *Ts", "T.__bound__, T.__default__, T.has_default(), T.__module__",
     "U.__constraints__, U.__default__, U.has_default()", "TypeVar('X', bound='Later').__bound__",
     "T.evaluate_bound(1), T.evaluate_bound(4), U.evaluate_constraints(4), V.evaluate_bound, P.evaluate_default",
     "T | None, int | V, P.args == P.args, P.args == P.kwargs", "pickle.loads(pickle.dumps(T)) is copy.deepcopy(T)",
     "weakref.ref(T)() is T", "NoDefault, type(NoDefault)() is pickle.loads(pickle.dumps(NoDefault))",
     "TypeVar()", "TypeVar(1)", "TypeVar('X', int)", "TypeVar('X', int, str, bound=int)", "TypeVar('X', bound=(1, 2))",
     "TypeVar('X', covariant=True, contravariant=True)", "ParamSpec('X', covariant=True, infer_variance=True)",
     "hash(P.args)", "setattr(T, '__name__', 'X')", "T.__mro_entries__(())", "dict[V, T][str]", "dict[V, U][str]",
     "Callable[Concatenate[int, P], V][[str], int]", "tuple[V, *Ts][int, str, bytes]")


class Box(dict, Generic[V, T]):
    pass


show("Box.__mro__, Box.__parameters__, Box.__orig_bases__", "Box[str], Box[str, int](a=1)",
     "get_origin(Box[str]), get_args(Box[str])", "Box[()]", "Generic[int]", "Generic[V, V]")


class Stack[A: Later, B: (int, str), **D = [int], *C = *tuple[int]]:
    def top[E = A](self, other: E) -> A | E: ...


class Later:
    pass


A, B, D, C = Stack.__type_params__
show("Stack.__orig_bases__, Stack.__parameters__", "A.__bound__, B.__constraints__, D.__default__, C.has_default()",
     "A.__infer_variance__, A.__module__", "Stack.top.__type_params__[0].__default__ is A", "get_type_hints(Stack.top)")

type Pair[K, *Rest] = tuple[K, *Rest]
type Tree = int | list[Tree]
type Broken = missing
Made = TypeAliasType("Made", list[V], type_params=(V,))
show("Pair, Pair.__value__, Pair.__parameters__, Pair.__module__", "Pair[int, str], Pair[V][int]", "Tree.__value__",
     "Tree | None, None | Tree, [*Tree]", "Tree[int]", "Broken.__value__", "Made[int], Made.evaluate_value(4)",
     "pickle.loads(pickle.dumps(Tree)) is Tree", "setattr(Tree, '__value__', 1)", "TypeAliasType('X', int, type_params=[V])",
     "TypeAliasType('X', int, type_params=(1,))", "TypeAliasType('X', int, type_params=(T, V))")


@runtime_checkable
class Sized[X](Protocol):
    def __len__(self) -> int: ...


class Point[X](NamedTuple):
    x: X
    y: int = 2


class Options(TypedDict, total=False):
    depth: int


show("isinstance([], Sized), isinstance(1, Sized)", "Point[int](1)", "Options.__optional_keys__, Options(depth=1)")
