# The man page and the completions are written from the program's own tables.
add_executable(ltui_describe describe.c)
target_link_libraries(ltui_describe PRIVATE ltui_ui ltui_core ltui_warnings)
target_compile_definitions(ltui_describe PRIVATE LTUI_VERSION="${PROJECT_VERSION}")

function(install_described format template name destination)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${name})
    add_custom_command(OUTPUT ${output}
        COMMAND ltui_describe ${format} ${template} ${output}
        DEPENDS ltui_describe ${template})
    add_custom_target(ltui_${format} ALL DEPENDS ${output})
    install(FILES ${output} DESTINATION ${destination})
endfunction()

set(completions ${CMAKE_CURRENT_SOURCE_DIR}/completions)
set(data ${CMAKE_INSTALL_DATADIR})
# Debian's zsh looks for a package's completions elsewhere than for a local install's.
set(LTUI_ZSH_DIR ${data}/zsh/site-functions CACHE STRING "Where zsh completions are installed")
install_described(man ${PROJECT_SOURCE_DIR}/docs/ltui.1.in ltui.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_described(bash ${completions}/ltui.bash ltui ${data}/bash-completion/completions)
install_described(zsh ${completions}/ltui.zsh _ltui ${LTUI_ZSH_DIR})
install_described(fish ${completions}/ltui.fish ltui.fish ${data}/fish/vendor_completions.d)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC PATTERN ltui.1.in EXCLUDE
    PATTERN __pycache__ EXCLUDE)
