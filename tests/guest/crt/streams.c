// FILE streams: modes, buffers, positions, wide text, and code that reaches into a FILE.
#include "runtime.h"

#include <io.h>
#include <process.h>

__declspec(dllimport) void __stdcall Sleep(unsigned long milliseconds);

static void text_mode(void)
{
    FILE *file = fopen("text", "w");
    CHECK_EQ(fputs("one\n", file), 0);
    CHECK_EQ(fprintf(file, "%d\n", 2), 2);
    CHECK_EQ(fputc(0x1ff, file), 0xff);
    CHECK_EQ(ftell(file), 9);
    CHECK_FILE("text", "");
    CHECK_EQ(fflush(file), 0);
    CHECK_EQ(fgetc(file), EOF);
    CHECK_EQ(fclose(file), 0);
    CHECK_FILE("text", "one\r\n2\r\n\xff");

    PUT_FILE("text", "ab\r\nc\rd\r\nend\x1ahidden");
    char line[16];
    file = fopen("text", "r");
    CHECK_STR(fgets(line, sizeof line, file), "ab\n");
    CHECK_STR(fgets(line, 3, file), "c\r");
    CHECK_STR(fgets(line, sizeof line, file), "d\n");
    CHECK(!feof(file));
    CHECK_STR(fgets(line, sizeof line, file), "end");
    CHECK(feof(file) && !fgets(line, sizeof line, file));
    CHECK_FAILS(fputc('x', file), EOF, wine_runtime() ? errno : EBADF); // Wine sets none
    rewind(file);
    CHECK(!feof(file) && !ferror(file) && fgetc(file) == 'a');
    fclose(file);
}

// Lines of a length that puts a CR LF across the end of some buffer.
static void positions_in_long_text(void)
{
    enum { LINES = 5000 };
    FILE *file = fopen("long", "w+");
    for (int i = 0; i < LINES; i++)
        fprintf(file, "%05d\n", i);
    CHECK_EQ(ftell(file), 7 * LINES);
    rewind(file);
    char line[16];
    int wrong = 0, count = 0;
    for (; fgets(line, sizeof line, file); count++)
        wrong += atoi(line) != count || strlen(line) != 6 || ftell(file) != 7 * (count + 1);
    CHECK(count == LINES && wrong == 0);
    CHECK_EQ(fseek(file, 7 * 1234, SEEK_SET), 0);
    CHECK_STR(fgets(line, sizeof line, file), "01234\n");
    static char all[7 * LINES];
    CHECK_EQ(fread(all, 6, LINES + 1, file), LINES - 1235);
    CHECK(memcmp(all + 6 * (LINES - 1236), "04999\n", 6) == 0);
    fclose(file);
}

// Windows, and Wine after it, take every line for one that ended in CR LF, and are wrong here.
static void positions_in_unix_text(void)
{
    PUT_FILE("unix", "a\nb\r\nc\nd\n");
    char line[4];
    FILE *file = fopen("unix", "r");
    CHECK(fgets(line, sizeof line, file) && ftell(file) == 2);
    CHECK(fgets(line, sizeof line, file) && ftell(file) == 5);
    CHECK(ungetc('\n', file) && ftell(file) == 3);
    fclose(file);
}

static void updating(void)
{
    FILE *file = fopen("data", "w+b");
    CHECK_EQ(fwrite("0123456789", 2, 5, file), 5);
    CHECK_EQ(fseek(file, -4, SEEK_END), 0);
    CHECK_EQ(fgetc(file), '6');
    fpos_t seven;
    CHECK_EQ(fgetpos(file, &seven), 0);
    CHECK_EQ(ungetc('x', file), 'x');
    CHECK_EQ(ftell(file), 6);
    CHECK_EQ(getc(file), 'x');
    CHECK_EQ(ungetc(EOF, file), EOF);
    CHECK_EQ(fseek(file, 1, SEEK_CUR), 0);
    fputc('!', file);
    CHECK_EQ(fsetpos(file, &seven), 0);
    char bytes[8];
    CHECK_EQ(fread(bytes, 2, 4, file), 1);
    CHECK(memcmp(bytes, "7!9", 3) == 0 && feof(file));
    CHECK_EQ(_putw(0x64636261, file), 0x64636261);
    CHECK_EQ(fseek(file, -4, SEEK_CUR), 0);
    CHECK_EQ(_getw(file), 0x64636261);
    CHECK_FAILS(fseek(file, -1, SEEK_SET), -1, EINVAL);
    fclose(file);

    file = fopen("data", "a+b");
    CHECK_EQ(fgetc(file), '0');
    fseek(file, 0, SEEK_SET);
    fputs("+", file);
    if (!wine_runtime()) // Wine 8 counts from the position before the write
        CHECK_EQ(ftell(file), 15);
    CHECK_EQ(fflush(NULL), 0);
    CHECK_FILE("data", "01234567!9abcd+");
    fclose(file);

    CHECK_FAILS(fopen("missing", "r"), 0, ENOENT);
    CHECK_FAILS(fopen("data", "q"), 0, EINVAL);
    CHECK_FAILS(fopen(".", "w"), 0, EACCES);
    CHECK_EQ(fopen_s(&file, "missing", "r"), ENOENT);
    if (UCRT)
        CHECK_FAILS(fopen("data", "wx"), 0, EEXIST);
}

static void buffers(void)
{
    char own[8];
    FILE *file = fopen("buffered", "wb");
    CHECK_EQ(setvbuf(file, own, _IOFBF, sizeof own), 0);
    fputs("abc", file);
    CHECK(memcmp(own, "abc", 3) == 0);
    CHECK_FILE("buffered", "");
    setbuf(file, NULL);
    fputc('d', file);
    CHECK_FILE("buffered", "abcd");
    CHECK_FAILS(setvbuf(file, NULL, 99, 8), -1, EINVAL);
    fclose(file);

    file = tmpfile();
    if (file || !under_wine()) { // msvcrt.dll's go into the root, which may not be writable
        fputs("kept\n", file);
        CHECK_EQ(ftell(file), 5);
        CHECK_EQ(_rmtmp(), 1);
    }
    CHECK(fopen("buffered", "r") && _wfopen(L"buffered", L"r"));
    CHECK_EQ(_fcloseall(), 2);
}

static void wide_text(void)
{
    static const struct {
        const char *write, *read, *bytes;
        size_t size;
        const wchar_t *line;
    } cases[] = {
        {"w", "r", "\xe9\r\n", 3, L"\xe9\n"},
        {"wb", "rb", "\xac\x20\n\0", 4, L"\x20ac\n"},
        {"w,ccs=UTF-8", "r,ccs=UNICODE", "\xef\xbb\xbf\xe2\x82\xac\xf0\x9f\x98\x80\r\n", 12,
         L"\x20ac\xd83d\xde00\n"},
        {"w, ccs=UTF-16LE", "r,ccs=UTF-8", "\xff\xfe\xac\x20\r\0\n\0", 8, L"\x20ac\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        FILE *file = fopen("wide", cases[i].write);
        CHECK_EQ(fwprintf(file, L"%ls", cases[i].line), wcslen(cases[i].line));
        fclose(file);
        CHECK(file_holds("wide", cases[i].bytes, cases[i].size));
        wchar_t line[8];
        file = fopen("wide", cases[i].read);
        CHECK_EQ(ungetwc(fgetwc(file), file), cases[i].line[0]);
        CHECK_WSTR(fgetws(line, COUNT_OF(line), file), cases[i].line);
        CHECK_EQ(fgetwc(file), WEOF);
        fclose(file);
    }
}

static void unconvertible_text(void)
{
    FILE *file = fopen("wide", "w");
    CHECK_EQ(fwprintf(file, L"a\x20ac."), UCRT ? -1 : 3);
    CHECK_FAILS(fputwc(0x20ac, file), WEOF, EILSEQ);
    fclose(file);
    CHECK(file_holds("wide", "a?.", UCRT ? 1 : 3));
}

static void inline_access(void)
{
    FILE *file = fopen("inline", "w+b");
#ifdef _UCRT
    extern errno_t _get_stream_buffer_pointers(FILE *, char ***, char ***, int **);
    char **base, **next;
    int *left;
    CHECK_EQ(_get_stream_buffer_pointers(file, &base, &next, &left), 0);
    fputc('a', file);
    CHECK(*next == *base + 1 && *left == 4095);
    *(*next)++ = 'b';
    --*left;
    fclose(file);
    CHECK_FILE("inline", "ab");
#else
    enum { SIZE = 10000 };
    int wrong = 0;
    for (int i = 0; i < SIZE; i++)
        _fputc_nolock(i % 251, file);
    rewind(file);
    for (int i = 0; i < SIZE; i++)
        wrong += (i % 3 ? _fgetc_nolock(file) : fgetc(file)) != i % 251;
    CHECK(wrong == 0 && _fgetc_nolock(file) == EOF && file->_flag & _IOEOF);
    CHECK(file->_file == _fileno(file) && stderr->_file == 2);
    fclose(file);
#endif
}

static void write_second(void *file) { fputs("second", file); }

static void locked_by_another_thread(void)
{
    FILE *file = fopen("locked", "w");
    _lock_file(file);
    _beginthread(write_second, 0, file);
    Sleep(20);
    fputs("first ", file);
    _unlock_file(file);
    while (ftell(file) < 12)
        Sleep(1);
    fclose(file);
    if (UCRT || !wine_runtime()) // MinGW's _lock_file takes a lock that Wine's streams do not use
        CHECK_FILE("locked", "first second");
}

int main(void)
{
    _set_invalid_parameter_handler(count_invalid);
    text_mode();
    positions_in_long_text();
    if (!under_wine())
        positions_in_unix_text();
    updating();
    buffers();
    wide_text();
    if (!wine_runtime()) // Wine 8 stops at such a character
        unconvertible_text();
    inline_access();
    locked_by_another_thread();
    return checks_done();
}
