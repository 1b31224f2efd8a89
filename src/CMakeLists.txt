require_library(glib glib-2.0>=2.72 libglib2.0-dev)
require_library(git2 libgit2>=1.5 libgit2-dev)
require_library(jansson jansson libjansson-dev)
require_library(inih inih libinih-dev)
require_library(elf libelf libelf-dev)

file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(ltui_core STATIC ${sources})
target_include_directories(ltui_core PUBLIC .)
target_link_libraries(ltui_core
    PUBLIC PkgConfig::glib PkgConfig::elf Threads::Threads
    PRIVATE PkgConfig::git2 PkgConfig::jansson PkgConfig::inih ltui_warnings)
