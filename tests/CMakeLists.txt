require_library(cmocka cmocka)

function(has_pytest result candidate)
    execute_process(COMMAND ${candidate} -c "import pytest, jsonschema"
        RESULT_VARIABLE status ERROR_QUIET)
    if(NOT status EQUAL 0)
        set(${result} FALSE PARENT_SCOPE)
    endif()
endfunction()
find_program(LTUI_PYTHON python3 HINTS /usr/bin VALIDATOR has_pytest)
if(NOT LTUI_PYTHON)
    message(FATAL_ERROR "The tests need Python's pytest and jsonschema; "
        "run packaging/setup.sh build test, or configure with -DBUILD_TESTING=OFF")
endif()

set(test_environment
    LTUI_BUILD=${PROJECT_BINARY_DIR}
    XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache
    G_SLICE=always-malloc
    # LLVM replaces a thread's signal stack, which ASan would then unmap as its own.
    ASAN_OPTIONS=use_sigaltstack=0
    LLVM_SYMBOLIZER_OPTS=--no-debuginfod
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp:print_suppressions=0
    TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/races.supp:halt_on_error=1)

# unit/test_NAME.c is a program; the other C files there are helpers that any of them may use.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB unit_helpers CONFIGURE_DEPENDS unit/*.c)
list(FILTER unit_helpers EXCLUDE REGEX "/test_[^/]*$")
add_library(unit_helpers STATIC ${unit_helpers})
target_link_libraries(unit_helpers PUBLIC ltui_ui ltui_backends ltui_core PkgConfig::cmocka)
cmake_path(REPLACE_FILENAME LLDB_SERVER clang++ OUTPUT_VARIABLE clang)
target_compile_definitions(unit_helpers PUBLIC LTUI_CLANG="${clang}"
    # So cmocka 2 spells it. What it has deprecated, cmocka 1 has no other name for.
    CMOCKA_DISABLE_DEPRECTATION_WARNINGS)
foreach(source IN LISTS unit_tests)
    cmake_path(GET source STEM program)
    add_executable(${program} ${source})
    target_link_libraries(${program} PRIVATE unit_helpers)
    string(REGEX REPLACE "^test_" "unit." name ${program})
    add_test(NAME ${name} COMMAND ${program})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 300 LABELS quick)
endforeach()
target_link_libraries(test_lldb_target PRIVATE ltui_lldb)
add_test(NAME unit.system_symbols COMMAND test_lldb_target system-symbols)
set_tests_properties(unit.system_symbols PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 300)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(script IN LISTS scripts)
    string(REGEX REPLACE "/test_(.*)\\.py$" ".\\1" name ${script})
    add_test(NAME ${name} COMMAND ${LTUI_PYTHON} -B -m pytest -q ${script}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 1200)
endforeach()

# The units and these are quick, and need nothing that packaging/setup.sh does not give any Linux.
set_tests_properties(
    e2e.attach e2e.chapel e2e.command_line e2e.git e2e.hung_process e2e.launch
    e2e.manual e2e.native_control e2e.session e2e.task_damage
    screen.attached_server screen.command_panes screen.commit screen.dyno_screen screen.hung_server screen.paste
    screen.readme screen.rules_screen screen.saved_breakpoints screen.settings screen.source_pane
    screen.stacks screen.terminal_pane screen.tutorial screen.waiting_steps
    screen.waits
    PROPERTIES LABELS quick)

# Each fuzzer's test is a quick seeded run from the samples in fuzz/corpus/NAME, where there are any.
if(LTUI_FUZZ)
    file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/fuzz_*.c)
    foreach(source IN LISTS fuzzers)
        cmake_path(GET source STEM program)
        string(REGEX REPLACE "^fuzz_" "" name ${program})
        add_executable(${program} ${source})
        target_link_libraries(${program} PRIVATE unit_helpers -fsanitize=fuzzer)
        set(found ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
        file(MAKE_DIRECTORY ${found})
        file(GLOB samples LIST_DIRECTORIES true fuzz/corpus/${name})
        add_test(NAME fuzz.${name} COMMAND ${program} -seed=1 -runs=5000 ${found} ${samples})
        set_tests_properties(fuzz.${name} PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 600)
    endforeach()
endif()
