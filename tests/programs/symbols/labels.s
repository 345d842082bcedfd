# Local labels with no type: "helper" is called, so it is a function; "again" is only a loop.
        .text
        .globl start
start:  mov $5, %ecx
again:  call helper
        dec %ecx
        jnz again
        xor %eax, %eax
        ret
helper: ret
