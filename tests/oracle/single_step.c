// The reference for instruction counts: runs an import-free PE program on the host's own CPU, one
// instruction at a time. Prints "result N", then "RVA COUNT ITERATIONS" for each instruction.
//
// It shares no code with peprof. The program must not need relocating, and must not fault.
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_FILE = 1 << 22, STACK = 0x20000000, STACK_BYTES = 1 << 20, RETURN_ADDRESS = 0x1000 };
enum { CODE_SEGMENT_32 = 0x23, DATA_SEGMENT = 0x2b };

typedef struct Image {
    uint8_t *base;
    uint32_t size, entry;
    int is_64;
} Image;

static void require(int ok, const char *what)
{
    if (!ok) {
        perror(what);
        exit(1);
    }
}

static uint64_t number(const uint8_t *at, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, at, size);
    return value;
}

// Shared, so that the tracer sees code that the program rewrites.
static uint8_t *map(uint64_t address, size_t size)
{
    void *memory = mmap((void *)address, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    require(memory != MAP_FAILED, "mmap");
    return memory;
}

static Image load(const char *path)
{
    static uint8_t file[MAX_FILE];
    FILE *stream = fopen(path, "rb");
    require(stream && fread(file, 1, sizeof file, stream) > 0, path);
    const uint8_t *header = file + number(file + 0x3c, 4), *optional = header + 24;
    Image image = {.is_64 = number(optional, 2) == 0x20b,
                   .entry = number(optional + 16, 4),
                   .size = number(optional + 56, 4)};
    image.base = map(image.is_64 ? number(optional + 24, 8) : number(optional + 28, 4), image.size);
    const uint8_t *section = optional + number(header + 20, 2);
    for (uint64_t left = number(header + 6, 2); left > 0; left--, section += 40)
        memcpy(image.base + number(section + 12, 4), file + number(section + 20, 4),
               number(section + 16, 4));
    return image;
}

static int is_repeated(const Image *image, const uint8_t *code)
{
    int repeated = 0;
    for (; *code == 0xf2 || *code == 0xf3 || *code == 0x66 || (image->is_64 && *code >> 4 == 4);
         code++)
        repeated |= *code >= 0xf2;
    return repeated && ((*code >= 0xa4 && *code <= 0xa7) || (*code >= 0xaa && *code <= 0xaf));
}

static pid_t start(const Image *image, struct user_regs_struct *registers)
{
    uint8_t *sp = map(STACK, STACK_BYTES) + STACK_BYTES - 72;
    memcpy(sp, &(uint64_t){RETURN_ADDRESS}, 8);
    pid_t child = fork();
    if (child == 0) {
        uint16_t windows_precision = 0x27f;
        __asm__ volatile("fldcw %0" : : "m"(windows_precision));
        require(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0, "ptrace");
        raise(SIGSTOP);
    }
    waitpid(child, NULL, 0);
    require(ptrace(PTRACE_GETREGS, child, NULL, registers) == 0, "ptrace");
    registers->rip = (uintptr_t)image->base + image->entry;
    registers->rsp = (uintptr_t)sp;
    registers->orig_rax = -1;
    if (!image->is_64) {
        registers->cs = CODE_SEGMENT_32;
        registers->ds = registers->es = DATA_SEGMENT;
    }
    require(ptrace(PTRACE_SETREGS, child, NULL, registers) == 0, "ptrace");
    return child;
}

int main(int count, char **words)
{
    require(count == 2, "usage: single_step PROGRAM.exe");
    Image image = load(words[1]);
    uint64_t *counts = calloc(image.size, sizeof *counts),
             *iterations = calloc(image.size, sizeof *counts);
    struct user_regs_struct registers;
    pid_t child = start(&image, &registers);
    while (registers.rip != RETURN_ADDRESS) {
        uint64_t pc = registers.rip, rva = pc - (uintptr_t)image.base, rounds = registers.rcx;
        require(rva < image.size, "the program left its image");
        int repeated = is_repeated(&image, image.base + rva), status;
        ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
        waitpid(child, &status, 0);
        require(WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP, "the program faulted");
        ptrace(PTRACE_GETREGS, child, NULL, &registers);
        // Each iteration of a rep instruction is a step, but it completes only once.
        counts[rva] += !repeated || registers.rip != pc;
        iterations[rva] += repeated ? (uint32_t)(rounds - registers.rcx) : 0;
    }
    kill(child, SIGKILL);
    printf("result %u\n", (uint32_t)registers.rax);
    for (uint32_t rva = 0; rva < image.size; rva++)
        if (counts[rva])
            printf("%u %lu %lu\n", rva, counts[rva], iterations[rva]);
    free(counts);
    free(iterations);
    return 0;
}
