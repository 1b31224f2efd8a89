find_package(LLDB 18 REQUIRED)

file(READ engine/formatters.py formatters_hex HEX)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS engine/formatters.py)

# It runs inside lldb-server, and travels inside ltui's binary.
add_library(ltui_preload MODULE server/preload.c)
target_compile_options(ltui_preload PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE -g0)
target_include_directories(ltui_preload PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_options(ltui_preload PRIVATE -fno-sanitize=all)
target_link_libraries(ltui_preload PRIVATE ${CMAKE_DL_LIBS} ltui_warnings)
set(preload ${CMAKE_CURRENT_BINARY_DIR}/libltui_preload.so)
# Link-time optimisation, which distributions turn on, would part the file from its assembly.
set_source_files_properties(engine/server.cpp PROPERTIES OBJECT_DEPENDS ${preload}
    COMPILE_OPTIONS -fno-lto
    COMPILE_DEFINITIONS LTUI_PRELOAD="${preload}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ltui_lldb OBJECT ${sources})
# One unit builds five times faster, since the time goes on headers that every file includes.
set_target_properties(ltui_lldb PROPERTIES POSITION_INDEPENDENT_CODE ON
    CXX_STANDARD 20 CXX_SCAN_FOR_MODULES OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(ltui_lldb PRIVATE .. $<TARGET_PROPERTY:ltui_core,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(ltui_lldb PRIVATE LTUI_LLDB_SERVER="${LLDB_SERVER_FROM_LIBRARY}"
    LTUI_FORMATTERS_HEX="${formatters_hex}")
target_link_libraries(ltui_lldb PRIVATE LLDB::LLDB PkgConfig::glib PkgConfig::dw PkgConfig::elf
    PkgConfig::jansson ltui_warnings)
add_dependencies(ltui_lldb ltui_preload)

# The program loads it when it needs LLDB, and lends it all of src/.
add_library(ltui_lldb_library MODULE)
target_link_libraries(ltui_lldb_library PRIVATE ltui_lldb)
set_target_properties(ltui_lldb_library PROPERTIES PREFIX "" OUTPUT_NAME ltui-lldb
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ltui_lldb_library DESTINATION ${CMAKE_INSTALL_LIBDIR}/ltui)
