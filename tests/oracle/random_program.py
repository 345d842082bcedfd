"""Writes seeded random programs: tangled control flow over integer instructions."""
import random

REGISTERS = ["eax", "edx", "esi", "edi"]
CONDITIONS = ["e", "ne", "b", "ae", "l", "ge", "s", "p", "o"]


def arithmetic(rng: random.Random) -> str:
    a, b = rng.choice(REGISTERS), rng.choice(REGISTERS)
    return rng.choice([
        f"add {a}, {b}", f"sub {a}, {rng.randrange(1 << 20)}", f"rol {a}, {rng.randrange(32)}",
        f"imul {a}, {b}, {rng.randrange(999) | 1}", f"bswap {a}", f"not {a}", "nop",
        f"cmp {a}, {b}\n cmov{rng.choice(CONDITIONS)} {b}, {a}", f"cmp {a}, {b}\n adc {a}, 1",
        f"cmpxchg {a}, {b}", f"xadd {a}, {b}"])


def transfer(rng: random.Random, function: int, functions: int, labels: int, bits: int) -> str:
    """Every transfer uses up one unit of fuel in EBX, so that the program ends."""
    here, scratch = f".Lf{function}_", "rcx" if bits == 64 else "ecx"
    label = f"{here}{rng.randrange(labels)}"
    other = rng.randrange(functions)
    address = "lea rcx, [rip + {}]" if bits == 64 else "mov ecx, offset {}"
    compare = f"cmp {rng.choice(REGISTERS)}, {rng.choice(REGISTERS)}\n j{rng.choice(CONDITIONS)}"
    return f"dec ebx\n js {here}end\n " + rng.choice([
        f"{compare} {label}", f"{compare} {label}", f"{compare} {here}end",
        f"{compare} 1f\n jmp {label}\n1:",
        f"{compare} 1f\n {address.format(label)}\n jmp {scratch}\n1:",
        f"{compare} 1f\n call f{other}\n1:",
        f"{compare} 1f\n {address.format(f'f{other}')}\n call {scratch}\n1:",
        f"{compare} f{other}",
        f"{compare} .Lf{other}_{rng.randrange(labels)}"])


def program(seed: int, bits: int) -> str:
    rng = random.Random(seed)
    functions, labels = rng.randint(2, 6), rng.randint(3, 12)
    entry = "start" if bits == 64 else "_start"
    lines = [".intel_syntax noprefix", ".text", f".globl {entry}", f"{entry}:", "mov ebx, 600"]
    lines += [f"mov {name}, {rng.randrange(1 << 32)}" for name in REGISTERS]
    lines += ["2: call f0", "add eax, ebx", "dec ebx", "jns 2b", "ret"]
    for function in range(functions):
        lines += [f".globl f{function}", f"f{function}:"]
        for label in range(labels):
            lines += [f".Lf{function}_{label}:"]
            lines += [arithmetic(rng) for _ in range(rng.randrange(5))]
            if rng.random() < 0.7:
                lines += [transfer(rng, function, functions, labels, bits)]
        lines += [f".Lf{function}_end:", "ret"]
    return "\n".join(lines) + "\n"
