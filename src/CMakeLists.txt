require_library(glib glib-2.0>=2.72)
require_library(git2 libgit2>=1.5)
require_library(jansson jansson)
require_library(elf libelf)
require_library(dw libdw>=0.186)
require_library(capstone capstone)
require_library(isal libisal)
require_library(debuginfod libdebuginfod)
# Only the linker knows of gcc's own folder, where conda-forge keeps it.
include(CheckLibraryExists)
check_library_exists(iberty cplus_demangle "" HAVE_IBERTY)
if(NOT HAVE_IBERTY)
    unset(HAVE_IBERTY CACHE)
    message(FATAL_ERROR "libiberty is missing: ${how_to_install}")
endif()

file(GLOB sources CONFIGURE_DEPENDS */*.c */*/*.c)
add_library(ltui_core STATIC ${sources})
target_include_directories(ltui_core PUBLIC .)
target_link_libraries(ltui_core
    PUBLIC PkgConfig::glib PkgConfig::dw PkgConfig::elf iberty Threads::Threads ${CMAKE_DL_LIBS} m
    PRIVATE PkgConfig::capstone PkgConfig::git2 PkgConfig::jansson PkgConfig::isal
    ltui_warnings)
target_compile_definitions(ltui_core PUBLIC LTUI_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
