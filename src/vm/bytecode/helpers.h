#pragma once

#include <array>

#include "vm/bytecode/names.h"

// Operations too rare to deserve an opcode. The Helper instruction calls one, and consumes its arguments.
namespace eml::vm {

// clang-format off
#define EML_HELPERS(X)                                                                                              \
  /* These look at state.frame, for its code, its globals or the mapping in register 0. */                        \
  X(LoadBuiltin,      load_builtin)       /* name */                                                                \
  X(FindLocal,        find_local)         /* name; Value::exhausted() if it is missing */                           \
  X(DeleteGlobal,     delete_global)      /* name, whether it is among the locals */                                \
  X(Import,           import_name)        /* name, the names after `import` or None, level */                       \
  X(ImportStar,       import_star)        /* module */                                                              \
  X(PrepareAnnotations, prepare_annotations) /* makes `__annotations__` */                                          \
  X(YieldFromSource,  yield_from_source)  /* iterable */                                                            \
  /* The rest depend on their arguments alone. */                                                                   \
  X(ImportFrom,       import_from)        /* module, name */                                                        \
  X(ImportAttribute,  import_attribute)   /* a module's name, and a name in it or None for the module */            \
  X(FindInMapping,    find_in_mapping)    /* mapping, name; Value::exhausted() if it is missing */                  \
  X(DeleteItem,       delete_item)        /* container, key */                                                      \
  X(DeleteAttribute,  delete_attribute)   /* object, name */                                                        \
  X(MakeSlice,        make_slice)         /* start, stop, step */                                                   \
  X(MakeSet,          make_set)           /* items... */                                                            \
  X(MakeDict,         make_dict)          /* key, value... */                                                       \
  X(FillDict,         fill_dict)          /* a dict of the keys, values... */                                       \
  X(SetAdd,           set_add)            /* set, item */                                                           \
  X(SetUpdate,        set_update)         /* set, iterable */                                                       \
  X(ListExtend,       list_extend)        /* list, iterable */                                                      \
  X(DictUpdate,       dict_update)        /* dict, mapping */                                                       \
  X(ListToTuple,      list_to_tuple)      /* list */                                                                \
  X(Length,           length)             /* container */                                                           \
  X(MergeKeywords,    merge_keywords)     /* keywords, mapping, callee */                                           \
  X(CallSpread,       call_spread)        /* callee, iterable, mapping or absent */                                 \
  X(UnpackStarred,    unpack_starred)     /* iterable, count before, count after */                                 \
  X(Iterate,          iterate)            /* iterable */                                                            \
  X(IterateLazily,    iterate_lazily)     /* iterable; an exact list, tuple, str or range stands for its iterator */ \
  X(RefuseEmpty,      refuse_empty)       /* a KnownBuiltin; raises what that does when it gets no item */          \
  X(Awaitable,        awaitable)          /* value, an AwaitRole */                                                 \
  X(AsyncIterate,     async_iterate)      /* iterable */                                                            \
  X(AsyncNext,        async_next)         /* iterator; returns what to delegate to */                               \
  X(MakeCache,        make_cache)         /* function */                                                            \
  X(WithCause,        with_cause)         /* exception, cause */                                                    \
  X(Handled,          handled)            /* what a bare `raise` raises */                                          \
  X(SwapHandled,      swap_handled)       /* exception or None; returns the one before */                           \
  X(ExceptionMatches, exception_matches)  /* exception, pattern */                                                  \
  X(SplitGroup,       split_group)        /* exception or None, pattern; the rest and the match, each maybe None */ \
  X(MergeGroup,       merge_group)        /* the original, a list of what is left to raise; an exception or None */ \
  X(ExceptionClass,   exception_class)    /* a built-in one's name */                                               \
  X(BindExit,         bind_exit)          /* manager, whether it is asynchronous */                                 \
  X(Enter,            enter)              /* likewise */                                                            \
  X(Exit,             exit)               /* bound __exit__, exception or None */                                   \
  X(MatchSequence,    match_sequence)     /* subject, count, whether it may have more */                            \
  X(MatchMapping,     match_mapping)      /* subject, keys...; the values, or None */                               \
  X(MappingRest,      mapping_rest)       /* subject, keys... */                                                    \
  X(MatchClass,       match_class)        /* subject, class, positional count, names; the attributes, or None */    \
  X(Trace,            trace)              /* the number of a TraceSite, then what its event needs */

enum class Helper : uint8_t {
#define EML_HELPER(name, function) name,
  EML_HELPERS(EML_HELPER)
#undef EML_HELPER
};

namespace helper {
#define EML_HELPER(name, function) Ref function(const Args& arguments);
EML_HELPERS(EML_HELPER)
#undef EML_HELPER
}  // namespace helper

inline constexpr std::array kHelpers = {
#define EML_HELPER(name, function) &helper::function,
  EML_HELPERS(EML_HELPER)
#undef EML_HELPER
};
// clang-format on

enum class AwaitRole : uint8_t { Await, Enter, Exit };

}  // namespace eml::vm
