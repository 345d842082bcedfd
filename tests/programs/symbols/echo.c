// Prints its arguments, one a line. With "wait" first it then waits for input, and with "spawn" it
// runs itself.
#include <process.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        puts(argv[i]);
    fflush(stdout);
    if (argc > 1 && strcmp(argv[1], "spawn") == 0)
        return (int)_spawnl(_P_WAIT, argv[0], "echo", NULL);
    return argc > 1 && strcmp(argv[1], "wait") == 0 ? getchar() : argc - 1;
}
