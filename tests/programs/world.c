// Shows a part of what the guest sees, chosen by its first argument.
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <stdio.h>
#include <string.h>

int _dowildcard = -1;

static void show_resources(void)
{
    char path[MAX_PATH], block[1024], message[64], *product;
    VS_FIXEDFILEINFO *fixed;
    UINT length;
    GetModuleFileNameA(NULL, path, sizeof path);
    if (GetFileVersionInfoA(path, 0, GetFileVersionInfoSizeA(path, NULL), block) &&
        VerQueryValueA(block, "\\", (void **)&fixed, &length) &&
        VerQueryValueA(block, "\\StringFileInfo\\040904b0\\ProductName", (void **)&product,
                       &length) &&
        FormatMessageA(FORMAT_MESSAGE_FROM_HMODULE, NULL, 8, 0, message, sizeof message, NULL))
        printf("%lx %s %s", fixed->dwFileVersionMS, product, message);
}

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "arguments") == 0) {
        for (int i = 2; i < argc; i++)
            printf("%s|", argv[i]);
    } else if (strcmp(argv[1], "environment") == 0) {
        for (const char *entry = GetEnvironmentStringsA(); *entry; entry += strlen(entry) + 1)
            puts(entry);
    } else if (strcmp(argv[1], "resources") == 0) {
        show_resources();
    } else {
        MessageBoxA(NULL, "the disk is on fire", "World", MB_OK);
        CreateWindowA("STATIC", "", 0, 0, 0, 1, 1, NULL, NULL, NULL, NULL);
    }
    return 0;
}
