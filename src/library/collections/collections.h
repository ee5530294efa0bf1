#pragma once

#include "library/library.h"

// What the modules of this folder take from its other files.
namespace eml::rt {

extern constinit Type deque_type, deque_iterator_type, deque_reverse_iterator_type, ordered_dict_type,
    default_dict_type;
extern constinit Type product_type, permutations_type, combinations_type, combinations_with_replacement_type, tee_type,
    tee_block_type;
extern constinit Type partial_type, placeholder_type, cache_type;
extern constinit Object placeholder;

// As add_type_to_module, for a type whose instances pass for functions and so are asked for their `__module__`.
void add_callable_type(Module* module, Type& type);

Ref make_tees(const Args& arguments);
// operator._compare_digest, which takes the same time wherever its arguments differ.
Ref compare_digest(const Args& arguments);

}  // namespace eml::rt
