// The x86 instruction format: prefixes, opcode, ModRM, SIB, displacement and immediate.
#include "emu/decode.h"

#include <glib.h>

// What follows each opcode. Lower case is an immediate: b a byte, w a word, z a word or a dword by
// operand size, v also a qword, j a branch's, o an address, p a far pointer, e enter's.
// Upper case is a ModRM byte: alone (M), with such an immediate (B, Z), or with one for /0 and /1
// (T, U).
static const char one_byte_operands[] = "MMMMbz..MMMMbz.."
                                        "MMMMbz..MMMMbz.."
                                        "MMMMbz..MMMMbz.."
                                        "MMMMbz..MMMMbz.."
                                        "................"
                                        "................"
                                        "..MM....zZbB...."
                                        "bbbbbbbbbbbbbbbb"
                                        "BZBBMMMMMMMMMMMM"
                                        "..........p....."
                                        "oooo....bz......"
                                        "bbbbbbbbvvvvvvvv"
                                        "BBw.MMBZe.w..b.."
                                        "MMMMbb..MMMMMMMM"
                                        "bbbbbbbbjjpb...."
                                        "......TU......MM";
static const char two_byte_operands[] = "MMMM.........M.B"
                                        "MMMMMMMMMMMMMMMM"
                                        "MMMM....MMMMMMMM"
                                        "................"
                                        "MMMMMMMMMMMMMMMM"
                                        "MMMMMMMMMMMMMMMM"
                                        "MMMMMMMMMMMMMMMM"
                                        "BBBBMMM.MM..MMMM"
                                        "jjjjjjjjjjjjjjjj"
                                        "MMMMMMMMMMMMMMMM"
                                        "...MBM.....MBMMM"
                                        "MMMMMMMMMMBMMMMM"
                                        "MMBMBBBM........"
                                        "MMMMMMMMMMMMMMMM"
                                        "MMMMMMMMMMMMMMMM"
                                        "MMMMMMMMMMMMMMMM";

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

typedef struct Decoder {
    const uint8_t *code;
    size_t size, at; // at can pass size; reads there give 0
    bool x64;
    unsigned rex;
    Instruction *out;
} Decoder;

static uint8_t peek(const Decoder *d) { return d->at < d->size ? d->code[d->at] : 0; }

static uint8_t take(Decoder *d)
{
    uint8_t byte = peek(d);
    d->at++;
    return byte;
}

static int64_t take_signed(Decoder *d, unsigned bytes)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes; i++)
        value |= (uint64_t)take(d) << 8 * i;
    unsigned unused = 64 - 8 * bytes;
    return bytes ? (int64_t)(value << unused) >> unused : 0;
}

static void take_prefixes(Decoder *d)
{
    for (;; d->at++) {
        uint8_t byte = peek(d);
        if (d->x64 && byte >> 4 == 4) {
            d->rex = byte;
            continue;
        }
        switch (byte) {
        case 0x26:
        case 0x2e:
        case 0x36:
        case 0x3e: break;
        case PREFIX_FS:
        case PREFIX_GS: d->out->segment = byte; break;
        case PREFIX_REP:
        case PREFIX_REPNE: d->out->repeat = byte; break;
        case 0x66: d->out->narrow = true; break;
        case 0x67: d->out->address_size = d->x64 ? 4 : 2; break;
        case 0xf0: d->out->lock = true; break;
        default: return;
        }
        d->rex = 0; // it counts only right before the opcode
    }
}

// Takes the rest of a VEX or EVEX prefix, and returns the opcode map.
static unsigned take_vex(Decoder *d, uint8_t escape)
{
    uint8_t first = take(d), last = escape == 0xc5 ? first & 0x7f : take(d);
    unsigned extensions = (uint8_t)~first >> 5 & (escape == 0xc5 ? REX_R : REX_R | REX_X | REX_B);
    if (escape == 0x62)
        take(d);
    d->rex = d->x64 ? extensions | (last >> 7 ? REX_W : 0) : 0;
    d->out->vex = true;
    d->out->vvvv = (uint8_t)~last >> 3 & (d->x64 ? 15 : 7);
    d->out->narrow = (last & 3) == 1;
    d->out->repeat = (const uint8_t[]){0, 0, PREFIX_REP, PREFIX_REPNE}[last & 3];
    return escape == 0xc5 ? MAP_0F : (first & 3) << 8;
}

static unsigned take_opcode(Decoder *d)
{
    uint8_t byte = take(d);
    unsigned map = 0;
    if ((byte == 0xc4 || byte == 0xc5 || byte == 0x62) && (d->x64 || peek(d) >= 0xc0))
        map = take_vex(d, byte);
    else if (byte != 0x0f)
        return byte;
    else if (peek(d) == 0x38 || peek(d) == 0x3a)
        map = take(d) == 0x38 ? MAP_0F38 : MAP_0F3A;
    else
        map = MAP_0F;
    return map | take(d);
}

static void take_address_16(Decoder *d, unsigned mod, unsigned rm)
{
    static const uint8_t bases[] = {RBX, RBX, RBP, RBP, RSI, RDI, RBP, RBX};
    bool absolute = mod == 0 && rm == 6;
    d->out->base = absolute ? NO_REGISTER : bases[rm];
    d->out->index = rm < 4 ? RSI + (rm & 1) : NO_REGISTER;
    d->out->displacement = take_signed(d, absolute ? 2 : mod);
}

static void take_address(Decoder *d, unsigned mod, unsigned rm)
{
    unsigned base = rm;
    if (rm == RSP) {
        uint8_t sib = take(d);
        unsigned index = (sib >> 3 & 7) | (d->rex & REX_X ? 8 : 0);
        d->out->index = index == RSP ? NO_REGISTER : index;
        d->out->scale = sib >> 6;
        base = sib & 7;
    }
    bool baseless = mod == 0 && base == RBP;
    d->out->base = baseless ? NO_REGISTER : base | (d->rex & REX_B ? 8 : 0);
    d->out->relative = d->x64 && mod == 0 && rm == RBP;
    d->out->displacement = take_signed(d, baseless || mod == 2 ? 4 : mod);
}

static void take_modrm(Decoder *d)
{
    uint8_t modrm = take(d);
    unsigned mod = modrm >> 6, rm = modrm & 7;
    d->out->reg = (modrm >> 3 & 7) | (d->rex & REX_R ? 8 : 0);
    d->out->rm = rm | (d->rex & REX_B ? 8 : 0);
    d->out->memory = mod != 3;
    if (mod != 3 && d->out->address_size == 2)
        take_address_16(d, mod, rm);
    else if (mod != 3)
        take_address(d, mod, rm);
}

static unsigned immediate_size(const Decoder *d, char operands)
{
    unsigned z = MIN(d->out->operand_size, 4);
    switch (operands) {
    case 'b':
    case 'B': return 1;
    case 'w': return 2;
    case 'e': return 3;
    case 'z':
    case 'Z':
    case 'j': return z;
    case 'v': return d->out->operand_size;
    case 'p': return z + 2;
    case 'T': return instruction_extension(d->out) < 2;
    case 'U': return instruction_extension(d->out) < 2 ? z : 0;
    default: return 0;
    }
}

static char operands_of(unsigned opcode)
{
    switch (opcode & ~0xffU) {
    case 0: return one_byte_operands[opcode];
    case MAP_0F: return two_byte_operands[opcode & 0xff];
    case MAP_0F38: return 'M';
    default: return 'B';
    }
}

bool instruction_decode(const uint8_t *code, size_t size, unsigned bits, Instruction *instruction)
{
    *instruction =
        (Instruction){.address_size = bits / 8, .base = NO_REGISTER, .index = NO_REGISTER};
    Decoder d = {code, MIN(size, MAX_INSTRUCTION_BYTES), 0, bits == 64, 0, instruction};
    take_prefixes(&d);
    instruction->opcode = take_opcode(&d);
    instruction->rex = d.rex != 0;
    instruction->operand_size = d.rex & REX_W                              ? 8
                                : instruction->narrow && !instruction->vex ? 2
                                                                           : 4;

    char operands = operands_of(instruction->opcode);
    if (g_ascii_isupper(operands))
        take_modrm(&d);
    if (operands == 'o') {
        instruction->memory = true;
        instruction->displacement = take_signed(&d, instruction->address_size);
    }
    instruction->immediate = take_signed(&d, immediate_size(&d, operands));
    instruction->length = d.at;
    return d.at <= d.size;
}

Flow instruction_flow(const Instruction *instruction)
{
    if (instruction->vex)
        return FLOW_NEXT;
    unsigned extension = instruction_extension(instruction);
    switch (instruction->opcode) {
    case 0x70 ... 0x7f:
    case 0xe0 ... 0xe3:
    case MAP_0F + 0x80 ... MAP_0F + 0x8f: return FLOW_BRANCH;
    case 0xe9:
    case 0xeb: return FLOW_JUMP;
    case 0xe8: return instruction->immediate ? FLOW_CALL : FLOW_NEXT;
    case 0xc2:
    case 0xc3: return FLOW_RETURN;
    case 0xff: return extension == 2 ? FLOW_CALL : extension == 4 ? FLOW_JUMP_INDIRECT : FLOW_NEXT;
    case 0xa4 ... 0xa7:
    case 0xaa ... 0xaf: return instruction->repeat ? FLOW_REPEAT : FLOW_NEXT;
    case 0x90: return instruction->repeat == PREFIX_REP ? FLOW_PAUSE : FLOW_NEXT;
    default: return FLOW_NEXT;
    }
}
