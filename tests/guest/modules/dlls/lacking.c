// Imports a function that Windows does not have, and calls it if it is given an argument.
__declspec(dllimport) int NoSuchFunction(void);

int main(int argc, char **argv) { return argc > 1 ? NoSuchFunction() : 0; }
