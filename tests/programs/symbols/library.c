// A DLL with one export and one static function, and the program that calls it seven times.
#ifdef LIBRARY
static int hidden(int value) { return value + 1; }

__declspec(dllexport) int exported(int value) { return hidden(hidden(value)); }
#else
int exported(int value);

int main(void)
{
    int value = 0;
    for (int i = 0; i < 7; i++)
        value = exported(value);
    return value != 14;
}
#endif
