# Finds LLDB, which ships no CMake package. -DLLDB_ROOT=PREFIX chooses one. Makes the target
# LLDB::LLDB, and sets LLDB_SERVER to the lldb-server of the same prefix, and
# LLDB_SERVER_FROM_LIBRARY to its path from the library's folder.

if(LLDB_ROOT)
    set(lldb_search PATHS ${LLDB_ROOT} NO_DEFAULT_PATH)
else()
    file(GLOB lldb_prefixes /usr/lib/llvm-[1-9][0-9])
    list(SORT lldb_prefixes ORDER DESCENDING)
    set(lldb_search HINTS ${lldb_prefixes})
endif()
find_path(LLDB_INCLUDE_DIR lldb/API/SBDebugger.h ${lldb_search} PATH_SUFFIXES include)

if(LLDB_INCLUDE_DIR)
    cmake_path(GET LLDB_INCLUDE_DIR PARENT_PATH lldb_prefix)
    find_library(LLDB_LIBRARY lldb HINTS ${lldb_prefix} PATH_SUFFIXES lib lib64)
    find_program(LLDB_SERVER lldb-server HINTS ${lldb_prefix}/bin NO_DEFAULT_PATH)
endif()

if(LLDB_LIBRARY AND LLDB_SERVER)
    # Its headers have no version, and a cross build cannot run it. The library's name has one.
    file(REAL_PATH ${LLDB_LIBRARY} lldb_file)
    string(REGEX MATCH "liblldb(-|\\.so\\.)([0-9]+)[^/]*$" lldb_name ${lldb_file})
    set(LLDB_VERSION ${CMAKE_MATCH_2})
    cmake_path(GET lldb_file PARENT_PATH lldb_folder)
    file(REAL_PATH ${LLDB_SERVER} lldb_server_file)
    file(RELATIVE_PATH LLDB_SERVER_FROM_LIBRARY ${lldb_folder} ${lldb_server_file})
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LLDB
    REQUIRED_VARS LLDB_LIBRARY LLDB_INCLUDE_DIR LLDB_SERVER
    VERSION_VAR LLDB_VERSION
    REASON_FAILURE_MESSAGE "run packaging/setup.sh, or give -DLLDB_ROOT=PREFIX")

if(LLDB_FOUND AND NOT TARGET LLDB::LLDB)
    add_library(LLDB::LLDB SHARED IMPORTED GLOBAL)
    set_target_properties(LLDB::LLDB PROPERTIES
        IMPORTED_LOCATION ${LLDB_LIBRARY}
        INTERFACE_INCLUDE_DIRECTORIES ${LLDB_INCLUDE_DIR})
    # conda-forge's liblldb leaves it to the program to link the Python of its prefix.
    if(EXISTS ${lldb_prefix}/conda-meta)
        file(GLOB lldb_python ${lldb_prefix}/lib/libpython3.*.so)
        target_link_libraries(LLDB::LLDB INTERFACE
            -Wl,--push-state,--no-as-needed ${lldb_python} -Wl,--pop-state)
        target_compile_definitions(LLDB::LLDB INTERFACE LTUI_PYTHON_IN_PREFIX)
    endif()
endif()
