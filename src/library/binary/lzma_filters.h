#pragma once

#include <lzma.h>

#include "runtime/object/type.h"

// The filters of liblzma, which programs describe with dicts.
namespace eml::rt {

class FilterChain {
 public:
  FilterChain() { filters_[0].id = LZMA_VLI_UNKNOWN; }
  FilterChain(const FilterChain&) = delete;
  FilterChain& operator=(const FilterChain&) = delete;

  Status add(Value specifier);
  Status add_all(Value specifiers);
  size_t size() const { return size_; }
  const lzma_filter* filters() const { return filters_; }

 private:
  union Options {
    lzma_options_lzma lzma;
    lzma_options_delta delta;
    lzma_options_bcj branches;
  };

  lzma_filter filters_[LZMA_FILTERS_MAX + 1] = {};
  Options options_[LZMA_FILTERS_MAX] = {};
  size_t size_ = 0;
};

Type& lzma_error();
// Raises for a code that means failure.
Status check_lzma(lzma_ret code);
// An int that is not negative, up to `most`.
Result<uint64_t> to_unsigned(Value value, uint64_t most);

Ref encode_filter_properties(const Args& arguments);
Ref decode_filter_properties(const Args& arguments);

}  // namespace eml::rt
