#pragma once

#include "vm/code.h"

// Operations too rare to deserve an opcode. The Helper instruction calls one, and consumes its arguments.
namespace eml::vm {

// clang-format off
#define EML_HELPERS(X)                                                                                              \
  X(MakeFunction,     make_function)      /* code, defaults, keyword defaults, cells... */                          \
  X(BuildClass,       build_class)        /* body, name, bases, names stored on self, keywords */                   \
  X(ClassLookup,      class_lookup)       /* namespace, name; Value::exhausted() if it is missing */                \
  X(DeleteClassName,  delete_class_name)  /* namespace, name */                                                     \
  X(DeleteGlobal,     delete_global)      /* address, name */                                                       \
  X(DeleteItem,       delete_item)                                                                                  \
  X(DeleteAttribute,  delete_attribute)                                                                             \
  X(MakeSlice,        make_slice)                                                                                   \
  X(MakeSet,          make_set)           /* items... */                                                            \
  X(MakeDict,         make_dict)          /* key, value... */                                                       \
  X(FillDict,         fill_dict)          /* a dict of the keys, values... */                                       \
  X(SetAdd,           set_add)                                                                                      \
  X(SetUpdate,        set_update)                                                                                   \
  X(ListExtend,       list_extend)                                                                                  \
  X(DictUpdate,       dict_update)                                                                                  \
  X(ListToTuple,      list_to_tuple)                                                                                \
  X(MergeKeywords,    merge_keywords)     /* keywords, mapping, callee */                                           \
  X(CallSpread,       call_spread)        /* callee, iterable, mapping or absent */                                 \
  X(UnpackStarred,    unpack_starred)     /* iterable, count before, count after */                                 \
  X(Iterate,          iterate)                                                                                      \
  X(MakeCache,        make_cache)                                                                                   \
  X(Gap,              gap)                /* what is missing */                                                     \
  X(Import,           import_name)                                                                                  \
  X(ImportFrom,       import_from)        /* module, name */                                                        \
  X(ImportStar,       import_star)        /* module, importer */                                                    \
  X(WithCause,        with_cause)         /* exception, cause */                                                    \
  X(Handled,          handled)            /* what a bare `raise` raises */                                          \
  X(SwapHandled,      swap_handled)       /* exception or None; returns the one before */                           \
  X(ExceptionMatches, exception_matches)                                                                            \
  X(BindExit,         bind_exit)          /* manager */                                                             \
  X(Enter,            enter)              /* manager */                                                             \
  X(Exit,             exit)               /* bound __exit__, exception or None */                                   \
  X(MatchSequence,    match_sequence)     /* subject, count, whether it may have more */                            \
  X(MatchMapping,     match_mapping)      /* subject, keys...; the values, or None */                               \
  X(MappingRest,      mapping_rest)       /* subject, keys... */                                                    \
  X(MatchClass,       match_class)        /* subject, class, positional count, names; the attributes, or None */    \
  X(Trace,            trace)              /* a TraceSite, then what its event needs */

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

}  // namespace eml::vm
