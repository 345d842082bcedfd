// Takes one side of each branch with an argument, and the other side without.
volatile int sink;

static void unused(void) { sink = 0; }

int main(int argc, char **argv)
{
    for (int i = 0; i < 10; i++) {
        sink++; // every round
        if (argc > 1)
            sink += 2; // with an argument
        else
            sink += 3; // without
        if (argc > 1 && i == 4)
            continue;
        sink--; // most rounds
    }
    if (!argv)
        unused(); // never
    return 0;     // once
}
