# Compiles the files of the HTML report into the report library, as report/html/embedded.h declares
# them. When included, this file adds the build rule; that rule runs it again as a script.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(GLOB page_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/report/html/page/*)
  set(page_source ${PROJECT_BINARY_DIR}/embedded.c)
  add_custom_command(
    OUTPUT ${page_source}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${page_files}" -DOUTPUT=${page_source}
            -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${page_files} ${CMAKE_CURRENT_LIST_FILE}
    VERBATIM)
  target_sources(report PRIVATE ${page_source})
  return()
endif()

set(text "#include \"report/html/embedded.h\"\n\nconst EmbeddedFile embedded_files[] = {\n")
foreach(path IN LISTS FILES)
  get_filename_component(name "${path}" NAME)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  string(APPEND text "    {\"${name}\", \"${bytes}\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${text}    {0},\n};\n")
