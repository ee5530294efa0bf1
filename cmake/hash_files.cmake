# Run by cmake/library.cmake: writes to OUTPUT a hash of the files in SOURCES, as a string literal.
set(hashes "")
foreach(source IN LISTS SOURCES)
  file(MD5 ${source} hash)
  string(APPEND hashes ${hash})
endforeach()
string(MD5 hash "${hashes}")
string(SUBSTRING ${hash} 0 16 hash)
file(WRITE ${OUTPUT} "\"${hash}\"\n")
