// Handles the CPU's events: counts each translation, and steps in where the engine needs help.
#include "emu/machine.h"

#include "emu/errata.h"
#include "emu/repeat.h"

static void stop(Machine *machine, Stop why)
{
    machine->stop = why;
    cpu_stop(machine->cpu);
}

void machine_stop(Machine *machine) { stop(machine, STOP_REQUESTED); }

static Operation operation_at(Machine *machine, Address pc)
{
    return (Operation){.cpu = machine->cpu,
                       .memory = machine->memory,
                       .bits = machine->bits,
                       .pc = pc,
                       .random = machine->events.random,
                       .random_context = machine->events.context};
}

// The engine runs each further iteration of a rep instruction as a translation of its own.
static void continue_repeat(Machine *machine, Run *run)
{
    Operation operation = operation_at(machine, run->translation->last);
    if (operation_decode(&operation) && !repeat_compares(&operation.instruction))
        run->iterations += 1 + repeat_on_host(&operation);
}

// Whether this arrival is the engine starting over at an instruction that rewrote its own
// translation. A jump there would have led to a translation that goes on past that instruction.
static bool restarts(const Translation *translation, Address address, uint32_t size)
{
    return address >= translation->address && address + size < translation->end &&
           translation_index(translation, address + size) ==
               translation_index(translation, address) + 1;
}

// Deals with what is no ordinary step from one translation to the next. Returns true if that is
// all.
static bool arrive_oddly(Machine *machine, Address address, uint32_t size)
{
    Counter *counter = &machine->counter;
    Run *from = counter->run;
    const Translation *translation = from->translation;
    if (from->flow == FLOW_REPEAT && address == translation->last) {
        continue_repeat(machine, from);
        return true;
    }
    if (translation->suspect && restarts(translation, address, size)) {
        counter_cut(counter, address, false);
    } else if (translation->garbled) {
        counter_cut(counter, translation->last, true);
        cpu_set_pc(machine->cpu, translation->last);
        machine->refusal = "peprof cannot tell where this instruction ends, so it cannot count on";
        stop(machine, STOP_REFUSED);
        return true;
    }
    return false;
}

HOT_INLINE void enter(Machine *machine, Run *to, Address address)
{
    Counter *counter = &machine->counter;
    if (G_UNLIKELY(to->instructions > counter->budget)) {
        counter_lose_track(counter, address);
        stop(machine, STOP_BUDGET);
        return;
    }
    counter_enter(counter, to);
    if (to->stub)
        machine->events.stub(machine->events.context, to->stub);
}

static G_GNUC_NO_INLINE void arrive_slowly(Machine *machine, Address address, uint32_t size)
{
    Counter *counter = &machine->counter;
    const Run *from = counter->run;
    if (from->translation && arrive_oddly(machine, address, size))
        return;
    Run *to = counter_arrive(counter, address, size);
    if (!to) {
        cpu_set_pc(machine->cpu, address);
    } else if (from->flow == FLOW_PAUSE) {
        counter_lose_track(counter, address);
        stop(machine, STOP_PAUSE);
    } else {
        enter(machine, to, address);
    }
}

// These two are apart from on_block(), and from each other, so that each saves only the registers
// that it needs.
static G_GNUC_NO_INLINE void arrive_by_return(Machine *machine, Address address, uint32_t size,
                                              uint64_t key)
{
    Run *to = counter_return_again(&machine->counter, key);
    if (G_LIKELY(to))
        enter(machine, to, address);
    else
        arrive_slowly(machine, address, size);
}

static G_GNUC_NO_INLINE void arrive_by_edge(Machine *machine, Address address, uint32_t size,
                                            uint64_t key)
{
    Run *to = counter_follow_again(&machine->counter, key);
    if (G_LIKELY(to))
        enter(machine, to, address);
    else
        arrive_slowly(machine, address, size);
}

static void on_block(void *engine, Address address, uint32_t size, void *context)
{
    (void)engine;
    Machine *machine = context;
    if (!PEPROF_COUNTING) {
        void *stub = code_map_place(&machine->counter.map, address).stub;
        if (stub)
            machine->events.stub(machine->events.context, stub);
        return;
    }
    uint64_t key = translation_key(address, size);
    if (counter_arrive_quickly(&machine->counter, key))
        return;
    if (machine->counter.run->flow == FLOW_RETURN)
        arrive_by_return(machine, address, size, key);
    else
        arrive_by_edge(machine, address, size, key);
}

static void on_watch(void *engine, Address address, uint32_t size, void *context)
{
    (void)engine, (void)size;
    Machine *machine = context;
    Counter *counter = &machine->counter;
    Run *run = counter->run;
    Operation operation = operation_at(machine, address);
    if (address >= run->translation->place.limit) { // it has run into the next function
        counter_cut(counter, address, false);
        cpu_set_pc(machine->cpu, address);
        return;
    }
    if (!operation_decode(&operation))
        return;
    if (instruction_flow(&operation.instruction) == FLOW_REPEAT &&
        repeat_compares(&operation.instruction)) {
        run->iterations += repeat_on_host(&operation);
        run->iterations += repeat_count(&operation) != 0;
        return;
    }

    Outcome outcome = errata_apply(&operation);
    if (outcome == OUTCOME_DONE) {
        address += operation.instruction.length;
        counter_cut(counter, address, false);
        cpu_set_pc(machine->cpu, address);
    } else if (outcome != OUTCOME_RUN) {
        counter_cut(counter, address, true);
        machine->fault = operation.fault;
        machine->refusal = operation.refusal;
        stop(machine, outcome == OUTCOME_FAULT ? STOP_FAULT : STOP_REFUSED);
    }
}

static void on_rewriting(void *context, Address page)
{
    Machine *machine = context;
    translations_distrust(&machine->counter.translations, page, PAGE_BYTES, false);
}

static void on_code_changed(void *context, Address start, uint64_t size)
{
    Machine *machine = context;
    translations_distrust(&machine->counter.translations, start, size, true);
    cpu_invalidate(machine->cpu, start, size);
}

static void on_rights_changed(void *context)
{
    Machine *machine = context;
    cpu_forget_rights(machine->cpu);
}

static uint64_t on_timestamp(void *context)
{
    Machine *machine = context;
    return machine->events.timestamp(machine->events.context);
}

Machine *machine_new(Memory *memory, unsigned bits, unsigned processors, uint64_t max_stacks,
                     const MachineEvents *events)
{
    Machine *machine = g_new(Machine, 1);
    *machine = (Machine){.memory = memory, .bits = bits, .events = *events};
    machine->cpu = cpu_new(memory, bits, processors,
                           &(CpuEvents){on_block, on_watch, on_rewriting, on_timestamp, machine});
    memory->observer = (MemoryObserver){on_rights_changed, on_code_changed, machine};
    counter_init(&machine->counter, memory, machine->cpu, bits, max_stacks);
    return machine;
}

void machine_free(Machine *machine)
{
    counter_clear(&machine->counter);
    cpu_free(machine->cpu);
    memory_free(machine->memory);
    g_free(machine);
}

Execution *machine_new_execution(Machine *machine)
{
    Counter *counter = &machine->counter;
    Execution *execution = g_new(Execution, 1);
    *execution = (Execution){cpu_state_new(machine->cpu),
                             shadow_new(&counter->ledger, counter->nowhere), counter->nowhere, 0};
    return execution;
}

void machine_free_execution(Machine *machine, Execution *execution)
{
    if (machine->current == execution)
        machine_switch(machine, NULL, 0);
    cpu_state_free(execution->state);
    shadow_free(execution->shadow);
    g_free(execution);
}

void machine_switch(Machine *machine, Execution *execution, uint32_t thread)
{
    Counter *counter = &machine->counter;
    Execution *old = machine->current;
    if (execution == old && (!old || old->shadow->thread == thread))
        return;
    if (old) {
        cpu_save(machine->cpu, old->state);
        old->run = counter->run;
        old->expected = counter->expected;
    }
    machine->current = execution;
    counter_switch(counter, execution ? execution->shadow : NULL, thread);
    if (execution) {
        cpu_load(machine->cpu, execution->state);
        counter->run = execution->run;
        counter->expected = execution->expected;
    }
}

// Lends the CPU to an execution, and takes it back.
static void lend_cpu(Machine *machine, Execution *from, Execution *to)
{
    if (from == to)
        return;
    if (from)
        cpu_save(machine->cpu, from->state);
    if (to)
        cpu_load(machine->cpu, to->state);
}

void machine_registers(Machine *machine, Execution *execution, Registers *registers)
{
    lend_cpu(machine, machine->current, execution);
    cpu_registers(machine->cpu, registers);
    lend_cpu(machine, execution, machine->current);
}

// The instruction that could not be fetched may be the target of a call, which did complete.
static void arrive_at_nothing(Machine *machine, Address pc)
{
    Run *to = counter_arrive(&machine->counter, pc, 0);
    counter_enter(&machine->counter, to);
    counter_lose_track(&machine->counter, pc);
}

// Finds the instruction at fault, and takes it and those after it out of the counts.
static void settle_fault(Machine *machine)
{
    Counter *counter = &machine->counter;
    const Translation *translation = counter->run->translation;
    Fault *fault = &machine->fault;
    Operation operation = operation_at(machine, cpu_pc(machine->cpu));
    if (translation && operation.pc == translation->end && fault->kind != FAULT_EXECUTE &&
        fault->kind != FAULT_SINGLE_STEP) { // a software interrupt, whatever its vector
        fault->kind = FAULT_INTERRUPT;
        cpu_set_pc(machine->cpu, operation.pc = translation->last);
    }
    operation_explain_fault(&operation, fault);
    if (fault->kind == FAULT_EXECUTE || fault->kind == FAULT_SINGLE_STEP)
        arrive_at_nothing(machine, operation.pc);
    else
        counter_cut(counter, operation.pc, true);
}

Stop machine_run(Machine *machine, int64_t budget)
{
    counter_set_budget(&machine->counter, budget);
    machine->stop = STOP_REQUESTED;
    if (!cpu_run(machine->cpu, &machine->fault)) {
        settle_fault(machine);
        return STOP_FAULT;
    }
    const Shadow *shadow = machine->counter.shadow; // NULL if the process has ended
    return shadow && shadow_depth(shadow) > MAX_CALL_DEPTH ? STOP_TOO_DEEP : machine->stop;
}
