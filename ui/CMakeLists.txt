# A prefix that supplies LLDB or libgit2 is searched at run time too. If it has an ncurses, that one
# gets loaded, and crashes beside any tinfo but its own.
list(PREPEND CMAKE_PREFIX_PATH ${LLDB_ROOT} ${git2_PREFIX})
require_library(ncursesw ncursesw)
require_library(vterm vterm)

# Every theme is built in, as one row of a C table, so that the binary needs no file beside it.
file(GLOB theme_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/themes/*.ini)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${theme_files})
set(theme_rows "")
foreach(file IN LISTS theme_files)
    cmake_path(GET file STEM name)
    file(READ ${file} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" text "${hex}")
    string(APPEND theme_rows "{\"${name}\", \"${text}\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in_themes.inc CONTENT "${theme_rows}" @ONLY)
install(FILES ${theme_files} DESTINATION ${CMAKE_INSTALL_DATADIR}/ltui/themes)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(ltui_ui STATIC ${sources})
target_include_directories(ltui_ui PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# liblldb loads the narrow ncurses, whose symbols have the same names: the program must link the
# wide one directly, so that it is found first.
target_link_libraries(ltui_ui
    PUBLIC ltui_core
    PRIVATE PkgConfig::ncursesw PkgConfig::vterm ltui_warnings)
