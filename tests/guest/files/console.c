// The console, which redirected programs reach through CONOUT$ and CONIN$.
#include "files.h"

static HANDLE handled;

static BOOL WINAPI on_event(DWORD event) { return event == CTRL_BREAK_EVENT && SetEvent(handled); }

int main(void)
{
    DWORD value;
    CHECK_FAILS(WriteConsoleA(GetStdHandle(STD_OUTPUT_HANDLE), "x", 1, &value, NULL),
                ERROR_INVALID_HANDLE);
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    CHECK(SetStdHandle(STD_INPUT_HANDLE, errors) && GetStdHandle(STD_INPUT_HANDLE) == errors);
    CHECK(SetConsoleCtrlHandler(on_event, TRUE) && SetConsoleCtrlHandler(on_event, FALSE));
    CHECK_FAILS(SetConsoleCtrlHandler(on_event, FALSE), ERROR_INVALID_PARAMETER);
    if (under_wine()) // Wine gives a program no console unless it runs on a terminal
        return checks_done();

    HANDLE out = open_file("CONOUT$", READ_WRITE, OPEN_EXISTING, 0);
    HANDLE in = open_file("CONIN$", READ_WRITE, OPEN_EXISTING, 0);
    CHECK_EQ(GetFileType(out), FILE_TYPE_CHAR);
    CHECK(SetConsoleMode(out, ENABLE_PROCESSED_OUTPUT) && GetConsoleMode(out, &value) &&
          value == 1);
    CHECK(GetConsoleMode(in, &value) && value & ENABLE_LINE_INPUT);
    CHECK(WriteConsoleW(out, L"\u00e9\n", 2, &value, NULL) && value == 2);
    WCHAR line[8];
    CHECK(ReadConsoleW(in, line, 8, &value, NULL) && value == 0);
    CONSOLE_SCREEN_BUFFER_INFO screen;
    CHECK(SetConsoleTextAttribute(out, FOREGROUND_RED) && GetConsoleScreenBufferInfo(out, &screen));
    CHECK(screen.wAttributes == FOREGROUND_RED && screen.srWindow.Right == screen.dwSize.X - 1);
    CHECK(SetConsoleOutputCP(1252) && GetConsoleOutputCP() == 1252 && !SetConsoleCP(12345));
    CHECK(SetConsoleTitleA("title") && GetConsoleTitleW(line, 8) == 5);
    CHECK_WSTR(line, L"title");

    handled = CreateEventA(NULL, FALSE, FALSE, NULL);
    CHECK(SetConsoleCtrlHandler(on_event, TRUE) && GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, 0));
    CHECK_EQ(WaitForSingleObject(handled, 1000), WAIT_OBJECT_0);
    return checks_done();
}
