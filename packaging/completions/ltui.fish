@OPTIONS@
complete -c ltui -s p -l pid -x -a '(__fish_complete_pids)'
