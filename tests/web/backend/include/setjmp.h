/* wasi-libc has no setjmp. cmocka's header only names the type. */
typedef int jmp_buf[1];
