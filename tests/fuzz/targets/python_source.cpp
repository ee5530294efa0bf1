// The input is a source file.
#include "source_checks.h"
#include "translate/translate.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  eml::check_source(data, size, eml::Dialect::Python);
  return 0;
}
