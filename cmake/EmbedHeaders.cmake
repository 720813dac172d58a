# Writes the public headers into one C file, so that plug-ins build wherever smsim is.
# Usage: cmake -DROOT=<source folder> -DOUTPUT=<file> -P EmbedHeaders.cmake
include("${CMAKE_CURRENT_LIST_DIR}/FileAsArray.cmake")
set(text "#include \"sim/plugin_build.h\"\n")
append_file_as_array(text library sim/include/smsim.h)
append_file_as_array(text policies sim/include/smsim_policy.h)
file(WRITE "${OUTPUT}"
  "${text}const PublicHeader public_headers[] = {{\"smsim.h\", ${library}}, {\"smsim_policy.h\", ${policies}}, {0}};\n")
