cmake_minimum_required(VERSION 3.25)
project(ltui VERSION 0.1.0 LANGUAGES C CXX
    DESCRIPTION "Terminal debugger that shows the logical stack beside the native one")

option(LTUI_WERROR "Treat compiler warnings in ltui's source as errors" OFF)
option(LTUI_FUZZ "Build the libFuzzer targets; needs clang and LTUI_SANITIZE" OFF)
set(LTUI_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/packaging/cmake)

include(GNUInstallDirs)
include(RequireLibrary)
find_package(Threads REQUIRED)

add_compile_definitions(_GNU_SOURCE)
if(LTUI_SANITIZE)
    add_compile_options(-fsanitize=${LTUI_SANITIZE} -fno-sanitize-recover=all
        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${LTUI_SANITIZE})
endif()

if(LTUI_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

add_library(ltui_warnings INTERFACE)
target_compile_options(ltui_warnings INTERFACE
    -Wall -Wextra -Wshadow -Wformat=2 -Wvla -Wno-missing-field-initializers
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
    $<$<BOOL:${LTUI_WERROR}>:-Werror>)

add_subdirectory(src)
add_subdirectory(backends)
add_subdirectory(ui)

set(exports ${PROJECT_BINARY_DIR}/exports.list)
add_custom_command(OUTPUT ${exports} DEPENDS ltui_lldb_library
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:ltui_lldb_library>
        -DOUTPUT=${exports} -P ${PROJECT_SOURCE_DIR}/packaging/cmake/ListImports.cmake)
add_executable(ltui src/main.c ${exports})
target_compile_definitions(ltui PRIVATE LTUI_VERSION="${PROJECT_VERSION}")
target_link_libraries(ltui PRIVATE ltui_ui ltui_backends ltui_core PkgConfig::git2 ltui_warnings)
target_link_options(ltui PRIVATE LINKER:--dynamic-list=${exports})
set_target_properties(ltui PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON LINK_DEPENDS ${exports}
    LINK_LIBRARY_OVERRIDE_ltui_core WHOLE_ARCHIVE)
if(LTUI_SANITIZE)
    # The library needs the C++ parts of the sanitizers' runtime.
    set_target_properties(ltui PROPERTIES LINKER_LANGUAGE CXX)
endif()
install(TARGETS ltui)
add_subdirectory(packaging)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
