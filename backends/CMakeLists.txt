require_library(dw libdw libdw-dev)
require_library(capstone capstone libcapstone-dev)
find_library(IBERTY_LIBRARY iberty)
find_path(IBERTY_INCLUDE_DIR libiberty/demangle.h)
if(NOT IBERTY_LIBRARY OR NOT IBERTY_INCLUDE_DIR)
    message(FATAL_ERROR "libiberty is missing: install the package libiberty-dev")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/lldb/server/preload.c$")
add_library(ltui_backends STATIC ${sources})
target_include_directories(ltui_backends PUBLIC .)
target_include_directories(ltui_backends SYSTEM PRIVATE ${IBERTY_INCLUDE_DIR})
target_link_libraries(ltui_backends
    PUBLIC ltui_core PkgConfig::dw
    PRIVATE PkgConfig::capstone ${IBERTY_LIBRARY} ltui_warnings)

# A library of its own, so that no other code can include LLDB.
add_subdirectory(lldb)
target_link_libraries(ltui_backends PRIVATE ltui_lldb)
