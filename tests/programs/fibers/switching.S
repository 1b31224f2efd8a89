/* Runs a function on another stack, with a table that does not know of that. */
    .text
    .globl run_on_stack
    .type run_on_stack, @function
run_on_stack:
    .cfi_startproc
    push %rbx
    .cfi_adjust_cfa_offset 8
    mov %rsp, %rbx
    mov %rsi, %rsp
    call *%rdi
    mov %rbx, %rsp
    pop %rbx
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_endproc
    .size run_on_stack, .-run_on_stack
    .section .note.GNU-stack, "", @progbits
