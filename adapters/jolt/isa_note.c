/* Marks a shared library as needing x86-64-v3, the level that has AVX2. Jolt's initialisers would crash whoever loads
 * it, before any code of ours could check; glibc's loader reads this note first, and fails with an error. */

#if defined(JPH_USE_AVX2) && defined(__x86_64__) && defined(__ELF__)
__asm__(".pushsection .note.gnu.property, \"a\"\n"
        ".p2align 3\n"
        ".long 4, 16, 5\n" /* The sizes of the name and the data, and NT_GNU_PROPERTY_TYPE_0. */
        ".asciz \"GNU\"\n"
        ".long 0xc0008002, 4\n" /* GNU_PROPERTY_X86_ISA_1_NEEDED, and its size. */
        ".long 4, 0\n"          /* GNU_PROPERTY_X86_ISA_1_V3, and padding. */
        ".popsection");
#endif

/* C needs a declaration in every file. */
typedef int isa_note;
