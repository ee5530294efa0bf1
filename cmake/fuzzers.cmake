# Each tests/fuzz/targets/NAME.cpp is a libFuzzer target, fuzz_NAME; tests/fuzz/run-targets builds and runs them.
# They link only under Clang, and are defined everywhere so that the linter knows how to compile them.
file(GLOB fuzz_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/fuzz/targets/*.cpp)
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer -Wl,--gc-sections)
  # Building only the layers that a target includes saves minutes.
  file(STRINGS ${source} includes REGEX "^#include \"[a-z]+/")
  list(TRANSFORM includes REPLACE "^#include \"(tools/)?([a-z]+)/.*" "eml_\\2")
  target_link_libraries(fuzz_${name} PRIVATE ${includes})
endforeach()
