file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/lldb/server/preload.c$")
add_library(ltui_backends STATIC ${sources})
target_include_directories(ltui_backends PUBLIC .)
target_link_libraries(ltui_backends PUBLIC ltui_core PRIVATE PkgConfig::jansson ltui_warnings)

# A library of its own, so that no other code can include LLDB.
add_subdirectory(lldb)
file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/ltui)
set_source_files_properties(lldb/loader.c PROPERTIES COMPILE_DEFINITIONS
    "LTUI_LLDB_LIBRARY=\"ltui-lldb.so\";LTUI_LIBRARY_FOLDER=\"${library_folder}\"")
