#compdef ltui

local -a specs=(
@OPTIONS@
)
_arguments -S -A '-*' $specs '1:program:_files' '*::argument:_default'
