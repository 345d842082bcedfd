// The tables in which Microsoft's compiler describes a C++ function's destructors and try blocks.
//
// A function is always in one state, -1 at first. Each state has an action that leaves it for an
// outer one, which has a lower number.
#pragma once

#include "winapi-stubs/crt/exceptions/cxx.h"

typedef enum ActionKind {
    ACTION_NONE,
    ACTION_DESTROY,         // calls a destructor for an object in the frame
    ACTION_DESTROY_POINTEE, // or for one that a pointer in the frame points to
    ACTION_FUNCLET,
} ActionKind;

typedef struct CxxState {
    int32_t outer;
    ActionKind kind;
    Ptr action;
    uint32_t object;
} CxxState;

typedef struct TryBlock {
    int32_t low, high;  // the states of its body
    int32_t catch_high; // those above high, up to this, are its catch blocks'
    uint32_t clause_count;
    CatchClause *clauses;
} TryBlock;

typedef struct StateChange {
    Ptr pc;
    int32_t state;
} StateChange;

typedef struct CxxFunction {
    uint32_t state_count, try_count, change_count;
    CxxState *states;
    TryBlock *tries;      // inner ones first
    StateChange *changes; // x86-64: by address
    bool synchronous;     // /EHs: it does not see other exceptions than C++'s
    bool is_noexcept;
    // Version 4 describes a catch funclet on its own, and says where its function's frame is.
    bool is_catch;
    uint32_t parent_frame;
} CxxFunction;

// Read version 1 to 3, and version 4, for the function that starts at an address. The result lasts
// until the call ends. On x86, image_base is 0.
CxxFunction cxx_read_tables(Call *call, Ptr info, Ptr image_base);
CxxFunction cxx_read_compressed_tables(Call *call, Ptr info, Ptr image_base, Ptr start);
