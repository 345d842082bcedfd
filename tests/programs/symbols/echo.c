// Prints its arguments, one a line. With "wait" as the first, it then waits for input.
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        puts(argv[i]);
    fflush(stdout);
    return argc > 1 && strcmp(argv[1], "wait") == 0 ? getchar() : argc - 1;
}
