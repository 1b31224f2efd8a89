# Finds LLDB 19 or later, which ships no CMake package. -DLLDB_ROOT=PREFIX chooses one.
# Makes the target LLDB::LLDB, and sets LLDB_SERVER to the lldb-server of the same prefix.

if(LLDB_ROOT)
    set(lldb_search PATHS ${LLDB_ROOT} NO_DEFAULT_PATH)
else()
    file(GLOB lldb_prefixes /usr/lib/llvm-19 /usr/lib/llvm-[2-9][0-9])
    list(SORT lldb_prefixes ORDER DESCENDING)
    set(lldb_search HINTS ${lldb_prefixes})
endif()
find_path(LLDB_INCLUDE_DIR lldb/API/SBDebugger.h ${lldb_search} PATH_SUFFIXES include)

if(LLDB_INCLUDE_DIR)
    cmake_path(GET LLDB_INCLUDE_DIR PARENT_PATH lldb_prefix)
    find_library(LLDB_LIBRARY lldb HINTS ${lldb_prefix} PATH_SUFFIXES lib lib64)
    find_program(LLDB_SERVER lldb-server HINTS ${lldb_prefix}/bin NO_DEFAULT_PATH)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LLDB
    REQUIRED_VARS LLDB_LIBRARY LLDB_INCLUDE_DIR LLDB_SERVER
    REASON_FAILURE_MESSAGE
        "install the packages liblldb-22-dev and lldb-22, or give -DLLDB_ROOT=PREFIX")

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
    endif()
endif()
