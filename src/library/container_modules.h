#pragma once

#include "library/library.h"

// The native modules on containers and functions.
namespace eml::rt {

extern const ModuleDef kBisectModule, kCollectionsModule, kCopyModule, kFunctoolsModule, kHeapqModule, kItertoolsModule,
    kOperatorModule;

inline constexpr const ModuleDef* kContainerModules[] = {&kBisectModule,    &kCollectionsModule, &kCopyModule,
                                                         &kFunctoolsModule, &kHeapqModule,       &kItertoolsModule,
                                                         &kOperatorModule};

extern constinit Type deque_type, ordered_dict_type, default_dict_type, record_constructor_type;
extern constinit Type product_type, permutations_type, combinations_type, combinations_with_replacement_type;

}  // namespace eml::rt
