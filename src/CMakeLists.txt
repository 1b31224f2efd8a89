require_library(glib glib-2.0>=2.72 libglib2.0-dev)
require_library(git2 libgit2>=1.5 libgit2-dev)
require_library(jansson jansson libjansson-dev)
require_library(inih inih libinih-dev)
require_library(elf libelf libelf-dev)
require_library(dw libdw>=0.186 libdw-dev)
require_library(capstone capstone libcapstone-dev)
require_library(isal libisal libisal-dev)
require_library(debuginfod libdebuginfod libdebuginfod-dev)
find_library(IBERTY_LIBRARY iberty)
find_path(IBERTY_INCLUDE_DIR libiberty/demangle.h)
if(NOT IBERTY_LIBRARY OR NOT IBERTY_INCLUDE_DIR)
    message(FATAL_ERROR "libiberty is missing: install the package libiberty-dev")
endif()

file(GLOB sources CONFIGURE_DEPENDS */*.c */*/*.c)
add_library(ltui_core STATIC ${sources})
target_include_directories(ltui_core PUBLIC .)
target_include_directories(ltui_core SYSTEM PUBLIC ${IBERTY_INCLUDE_DIR})
target_link_libraries(ltui_core
    PUBLIC PkgConfig::glib PkgConfig::dw PkgConfig::elf ${IBERTY_LIBRARY} Threads::Threads m
    PRIVATE PkgConfig::capstone PkgConfig::git2 PkgConfig::jansson PkgConfig::inih PkgConfig::isal
    ltui_warnings)
target_compile_definitions(ltui_core PUBLIC LTUI_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
