// CPUID and the time-stamp counter, the same on every host.
//
// The CPU calls itself a Westmere: the last of Intel's without AVX, which Unicorn gets wrong.
#include "emu/cpu_unicorn.h"

#include <string.h>

enum {
    SIGNATURE = 0x206c2,
    // SSE3, PCLMULQDQ, SSSE3, CMPXCHG16B, SSE4.1, SSE4.2, POPCNT, AES
    FEATURES_ECX = 1 << 0 | 1 << 1 | 1 << 9 | 1 << 13 | 1 << 19 | 1 << 20 | 1 << 23 | 1 << 25,
    // x87, TSC, CMPXCHG8B, CMOV, CLFLUSH, MMX, FXSAVE, SSE, SSE2, several processors
    FEATURES_EDX = 1 << 0 | 1 << 4 | 1 << 8 | 1 << 15 | 1 << 19 | 15 << 23 | 1 << 28,
    EXTENDED_ECX = 1 << 0,                      // LAHF
    EXTENDED_EDX = 1 << 20 | 1 << 27 | 1 << 29, // NX, RDTSCP, long mode
    CACHE_LINE = 64,
};

#define EXTENDED 0x80000000U

typedef struct Leaf {
    uint32_t eax, ebx, ecx, edx;
} Leaf;

static Leaf cache_leaf(uint32_t index, unsigned processors)
{
    static const struct {
        uint32_t type, level, ways, sets;
    } caches[] = {{1, 1, 8, 64}, {2, 1, 4, 128}, {3, 2, 8, 512}, {3, 3, 16, 8192}};
    if (index >= G_N_ELEMENTS(caches))
        return (Leaf){0};
    uint32_t sharers = caches[index].level == 3 ? processors : 1;
    return (Leaf){caches[index].type | caches[index].level << 5 | 1 << 8 | (sharers - 1) << 14 |
                      (processors - 1) << 26,
                  (CACHE_LINE - 1) | (caches[index].ways - 1) << 22, caches[index].sets - 1, 0};
}

static Leaf brand_leaf(size_t index)
{
    static const char brand[3 * sizeof(Leaf)] = "peprof virtual CPU @ 1.00GHz";
    Leaf leaf;
    memcpy(&leaf, brand + index * sizeof leaf, sizeof leaf);
    return leaf;
}

static Leaf identify(uint32_t leaf, uint32_t subleaf, unsigned processors)
{
    switch (leaf) {
    case 0: return (Leaf){7, 0x756e6547, 0x6c65746e, 0x49656e69}; // "GenuineIntel"
    case 1:
        return (Leaf){SIGNATURE, CACHE_LINE / 8 << 8 | processors << 16, FEATURES_ECX,
                      FEATURES_EDX};
    case 2: return (Leaf){0xff01, 0, 0, 0}; // "see leaf 4"
    case 4: return cache_leaf(subleaf, processors);
    case EXTENDED: return (Leaf){EXTENDED + 8, 0, 0, 0};
    case EXTENDED + 1: return (Leaf){0, 0, EXTENDED_ECX, EXTENDED_EDX};
    case EXTENDED + 2 ... EXTENDED + 4: return brand_leaf(leaf - (EXTENDED + 2));
    case EXTENDED + 6: return (Leaf){0, 0, 256 << 16 | 6 << 12 | CACHE_LINE, 0};
    case EXTENDED + 7: return (Leaf){0, 0, 0, 1 << 8}; // invariant TSC
    case EXTENDED + 8: return (Leaf){48 << 8 | 40, 0, 0, 0};
    default: return (Leaf){0};
    }
}

static int on_cpuid(uc_engine *uc, void *context)
{
    (void)uc;
    Cpu *cpu = context;
    Leaf leaf = identify(cpu_register(cpu, RAX), cpu_register(cpu, RCX), cpu->processors);
    cpu_set_register(cpu, RAX, leaf.eax);
    cpu_set_register(cpu, RBX, leaf.ebx);
    cpu_set_register(cpu, RCX, leaf.ecx);
    cpu_set_register(cpu, RDX, leaf.edx);
    return true;
}

static int on_rdtsc(uc_engine *uc, void *context)
{
    (void)uc;
    Cpu *cpu = context;
    uint64_t now = cpu->events.timestamp(cpu->events.context);
    cpu_set_register(cpu, RAX, (uint32_t)now);
    cpu_set_register(cpu, RDX, now >> 32);
    return true;
}

static int on_rdtscp(uc_engine *uc, void *context)
{
    cpu_set_register(context, RCX, 0);
    return on_rdtsc(uc, context);
}

void cpu_init_identity(Cpu *cpu)
{
    uc_hook hook;
    unicorn_check(uc_hook_add(cpu->uc, &hook, UC_HOOK_INSN, on_cpuid, cpu, 1, 0, UC_X86_INS_CPUID));
    unicorn_check(uc_hook_add(cpu->uc, &hook, UC_HOOK_INSN, on_rdtsc, cpu, 1, 0, UC_X86_INS_RDTSC));
    unicorn_check(
        uc_hook_add(cpu->uc, &hook, UC_HOOK_INSN, on_rdtscp, cpu, 1, 0, UC_X86_INS_RDTSCP));
}
