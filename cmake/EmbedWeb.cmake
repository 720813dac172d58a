# Writes the pages' files into one C file, so that the program needs no data folder and no Node.js.
# Usage: cmake -DROOT=<source folder> -DOUTPUT=<file> -P EmbedWeb.cmake
include("${CMAKE_CURRENT_LIST_DIR}/FileAsArray.cmake")
set(web "${ROOT}/sim/report/web")
file(GLOB names RELATIVE "${web}" "${web}/*.js" "${web}/*.css" "${web}/*.html")
list(SORT names)
set(arrays "")
set(rows "")
foreach(name IN LISTS names)
  append_file_as_array(arrays symbol "sim/report/web/${name}")
  string(APPEND rows "    {\"${name}\", ${symbol}},\n")
endforeach()
list(LENGTH names count)
file(WRITE "${OUTPUT}" "#include \"sim/report/html_page.h\"\n${arrays}"
  "const WebFile web_files[] = {\n${rows}};\nconst size_t web_file_count = ${count};\n")
