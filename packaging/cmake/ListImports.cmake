# Writes to OUTPUT a linker's list of the symbols that LIBRARY needs. The program exports only
# those: its other names could take the place of a library's own.
execute_process(COMMAND ${NM} --dynamic --undefined-only --format=posix ${LIBRARY}
    OUTPUT_VARIABLE lines COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "[@ ][^\n]*\n" ";\n" names "${lines}")
file(WRITE ${OUTPUT} "{\n${names}};\n")
