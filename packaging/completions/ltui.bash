# shellcheck shell=bash
# In the table, "=" ends an option that takes a value, and "=f" one that takes a file.

_ltui() {
    local table=' @OPTIONS@ ' current=${COMP_WORDS[COMP_CWORD]} option='' index word
    for ((index = 1; index < COMP_CWORD; index++)); do
        word=${COMP_WORDS[index]}
        if [[ $word == [=:] ]]; then
            option=${option:-continued}
        elif [[ -n $option ]]; then
            option=
        elif [[ $table == *" $word="* ]]; then
            option=$word
        elif [[ $word == -- || $word != -* ]]; then
            return # the rest is the program's: bash completes file names
        fi
    done

    if [[ $option == -p || $option == --pid ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(ps -e -o pid=,comm= | tr -cd '[:alnum:]_. \n-')" -- "$current")
    elif [[ $option == --theme ]]; then
        mapfile -t COMPREPLY < <(compgen -W 'dark light high-contrast monochrome' -- "$current")
    elif [[ -n $option && $table != *" $option=f "* ]]; then
        compopt +o default 2>/dev/null
    elif [[ -z $option && $current == -* ]]; then
        table=${table//=f/}
        mapfile -t COMPREPLY < <(compgen -W "${table//=/}" -- "$current")
    fi
}

complete -o default -F _ltui ltui
