// Low-level I/O, and files and directories by name.
#include "runtime.h"

#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <share.h>
#include <sys/locking.h>
#include <sys/stat.h>
#include <sys/utime.h>

enum { READ_WRITE = _S_IREAD | _S_IWRITE };

static char bytes[300];

static void reading_and_writing(void)
{
    int fd = _open("file", _O_CREAT | _O_EXCL | _O_RDWR, READ_WRITE);
    CHECK_EQ(fd, 3);
    CHECK_EQ(_write(fd, "a\nb\rc\n", 6), 6);
    CHECK(_tell(fd) == 8 && _filelength(fd) == 8 && _eof(fd) == 1);
    CHECK_EQ(_lseek(fd, 0, SEEK_SET), 0);
    CHECK(_read(fd, bytes, 3) == 2 && !memcmp(bytes, "a\n", 2));
    CHECK(_read(fd, bytes, 2) == 2 && !memcmp(bytes, "b\r", 2));
    CHECK_EQ(_setmode(fd, _O_BINARY), _O_TEXT);
    CHECK(_read(fd, bytes, 9) == 3 && !memcmp(bytes, "c\r\n", 3));
    CHECK_EQ(_read(fd, bytes, 9), 0);
    CHECK_EQ(_lseeki64(fd, 1LL << 33, SEEK_SET), 1LL << 33);
    CHECK(_chsize(fd, 2) == 0 && _commit(fd) == 0);
    CHECK_FILE("file", "a\r");

    int copy = _dup(fd);
    CHECK(copy == 4 && _dup2(fd, 9) == 0 && _close(fd) == 0);
    _lseek(copy, 1, SEEK_SET);
    CHECK(_write(9, "\n", 1) == 1 && _tell(copy) == 2 && !_isatty(copy));
    CHECK_FILE("file", "a\n");
    CHECK_EQ(_locking(9, _LK_NBLCK, 1), 0);
    fd = _open("file", _O_WRONLY | _O_APPEND);
    _lseek(fd, 2, SEEK_SET);
    CHECK_EQ(_locking(fd, _LK_NBLCK, 1), -1);
    CHECK_EQ(_locking(9, _LK_UNLCK, 1), 0);
    CHECK(_close(copy) == 0 && _close(9) == 0);
    CHECK_FAILS(_close(9), -1, EBADF);
    CHECK_FAILS(_read(fd, bytes, 1), -1, EBADF);
    _lseek(fd, 0, SEEK_SET);
    _write(fd, "z", 1);
    CHECK_FAILS(_sopen("file", _O_RDONLY, _SH_DENYWR), -1, EACCES);
    fclose(_fdopen(fd, "a"));
    CHECK_FILE("file", "a\nz");
    CHECK_FAILS(_open("file", _O_CREAT | _O_EXCL, READ_WRITE), -1, EEXIST);
    CHECK_EQ(_doserrno, 80);

    _close(_wopen(L"gone", _O_CREAT | _O_RDWR | _O_TEMPORARY, READ_WRITE));
    CHECK_FAILS(_access("gone", 0), -1, ENOENT);
    fd = _open("NUL", _O_WRONLY);
    CHECK(_isatty(fd) && _write(fd, "x", 1) == 1 && _close(fd) == 0);
    _fmode = _O_BINARY;
    fd = _creat("file", READ_WRITE);
    _fmode = _O_TEXT;
    CHECK(_setmode(fd, _O_TEXT) == _O_BINARY && _close(fd) == 0);
}

static void pipes(void)
{
    int ends[2];
    struct _stat64 status;
    CHECK_EQ(_pipe(ends, 256, _O_TEXT), 0);
    CHECK(_fstat64(ends[0], &status) == 0 && status.st_mode == _S_IFIFO);
    _setmode(ends[1], _O_BINARY);
    CHECK_EQ(_write(ends[1], "\rx\r\n", 4), 4);
    _close(ends[1]);
    for (const char *expected = "\rx\n"; *expected; expected++)
        CHECK(_read(ends[0], bytes, 1) == 1 && bytes[0] == *expected);
    CHECK(_read(ends[0], bytes, 1) == 0 && _close(ends[0]) == 0);
}

static void status(void)
{
    PUT_FILE("tool.exe", "12345");
    CHECK_EQ(_utime64("tool.exe", &(struct __utimbuf64){1000000000, 1200000000}), 0);
    struct _stat plain;
    struct _stati64 large;
    struct _stat64 widest;
    CHECK(_stat("tool.exe", &plain) == 0 && _stati64("TOOL.EXE", &large) == 0);
    CHECK(plain.st_size == 5 && plain.st_mtime == 1200000000 && plain.st_mode == (_S_IFREG | 0777));
    CHECK(large.st_size == 5 && large.st_mtime == 1200000000 && large.st_nlink == 1);
    CHECK_EQ(_chmod("tool.exe", _S_IREAD), 0);
    CHECK(_wstat64(L"tool.exe", &widest) == 0 && widest.st_mode == (_S_IFREG | 0555));
    CHECK_FAILS(_access("tool.exe", 2), -1, EACCES);
    CHECK_FAILS(remove("tool.exe"), -1, EACCES);
    CHECK(_chmod("tool.exe", READ_WRITE) == 0 && _unlink("tool.exe") == 0);
    CHECK_FAILS(_stat64("tool.exe", &widest), -1, ENOENT);
    CHECK(_stat64(".", &widest) == 0 && widest.st_mode == (_S_IFDIR | 0777));
}

static void directories(void)
{
    CHECK_EQ(_mkdir("folder"), 0);
    CHECK_FAILS(_mkdir("folder"), -1, EEXIST);
    char *outer = _getcwd(NULL, 0), *full = _fullpath(NULL, "x/../folder", 0);
    CHECK(!strncmp(full, outer, strlen(outer)) && !strcmp(full + strlen(outer), "\\folder"));
    CHECK_EQ(_chdir("folder"), 0);
    CHECK_STR(_getcwd(bytes, sizeof bytes), full);
    CHECK_FAILS(_getcwd(bytes, 2), 0, ERANGE);
    CHECK_EQ(_getdrive(), (full[0] & 31));
    PUT_FILE("b.txt", "22");
    PUT_FILE("c.dat", "1");
    CHECK_EQ(rename("b.txt", "c.dat"), -1);
    CHECK_EQ(rename("c.dat", "a.txt"), 0);
    CHECK_EQ(_chdir(".."), 0);

    struct _finddata_t found;
    intptr_t search = _findfirst("folder/*.txt", &found);
    CHECK(search != -1 && !strcmp(found.name, "a.txt") && found.size == 1);
    CHECK(_findnext(search, &found) == 0 && !strcmp(found.name, "b.txt") && found.size == 2);
    CHECK_FAILS(_findnext(search, &found), -1, ENOENT);
    CHECK_EQ(_findclose(search), 0);
    struct _wfinddata64_t wide;
    search = _wfindfirst64(L"f*r", &wide);
    CHECK(!wcscmp(wide.name, L"folder") && wide.attrib & _A_SUBDIR && _findclose(search) == 0);
    CHECK_FAILS(_findfirst("none*", &found), -1, ENOENT);
    CHECK_FAILS(_rmdir("folder"), -1, ENOTEMPTY);

    _putenv("PLACES=nowhere;folder");
    _searchenv("a.txt", "PLACES", bytes);
    CHECK(strstr(bytes, "folder\\a.txt"));
}

static void names(void)
{
    char drive[_MAX_DRIVE], folder[_MAX_DIR], name[_MAX_FNAME], extension[_MAX_EXT];
    _splitpath("c:\\a.b/c.tar.gz", drive, folder, name, extension);
    CHECK(!strcmp(drive, "c:") && !strcmp(folder, "\\a.b/"));
    CHECK(!strcmp(name, "c.tar") && !strcmp(extension, ".gz"));
    CHECK_EQ(_splitpath_s("long.x", NULL, 0, NULL, 0, name, 4, extension, 4), ERANGE);
    _makepath(bytes, "d", "dir", "name", "txt");
    CHECK_STR(bytes, "d:dir\\name.txt");
    wchar_t wide[16];
    _wmakepath(wide, NULL, L"/", L"\x20ac", L".c");
    CHECK_WSTR(wide, L"/\x20ac.c");

    char first[] = "nameXXXXXX", second[] = "nameXXXXXX";
    CHECK(_mktemp(first) == first && !strchr(first, 'X'));
    PUT_FILE(first, "");
    CHECK(_mktemp(second) && strcmp(first, second) != 0);
    CHECK(tmpnam(bytes) && strcmp(bytes, tmpnam(NULL)) != 0 && _access(bytes, 0) == -1);
    CHECK(UCRT || strlen(bytes) < L_tmpnam);
    FILE *file = fopen(bytes + (bytes[0] == '\\'), "w");
    CHECK(file && fclose(file) == 0 && remove(bytes + (bytes[0] == '\\')) == 0);
    _putenv("TMP=");
    char *temporary = _tempnam("folder", "pre");
    CHECK(strstr(temporary, "folder\\pre"));
    free(temporary);
}

int main(void)
{
    _set_invalid_parameter_handler(count_invalid);
    reading_and_writing();
    pipes();
    status();
    directories();
    names();
    return checks_done();
}
