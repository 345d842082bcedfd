// C++ exceptions, typeid and dynamic_cast in Microsoft's ABI.
#include "bare.h"

class type_info
{
  public:
    virtual ~type_info();
    mutable const char *readable;
    char decorated[1];
};
void *type_info_vtable __asm__("??_7type_info@@6B@");
void operator delete(void *) noexcept {}

namespace std
{
using ::type_info;
class exception
{
  public:
    virtual ~exception();
    virtual const char *what() const;
};
class bad_cast : public exception
{
};
} // namespace std

extern "C" {
const char *__std_type_info_name(const void *data, void *list);
bool __uncaught_exception();
void set_terminate(void (*handler)());
}

struct Noisy {
    char letter;
    Noisy(char letter) : letter(letter) {}
    Noisy(const Noisy &other) : letter(other.letter + 1) { note('+'); }
    ~Noisy() { note(letter); }
};

struct Left {
    virtual ~Left() {}
    char left = 'l';
};
struct Shared {
    virtual ~Shared() {}
    char shared = 's';
};
struct Right : virtual Shared {
    char right = 'r';
};
struct Hidden {
    virtual ~Hidden() {}
};
struct Whole : Left, Right, private Hidden {
    Hidden *hidden() { return this; }
};

template <class T> __declspec(noinline) void thrower(const T &value)
{
    Noisy local('t');
    throw value;
}

__declspec(noinline) static void throw_noisy(char letter) { throw Noisy(letter); }

static void destructors_and_copies()
{
    Noisy outer('o');
    try {
        Noisy first('1'), second('2');
        throw_noisy('A');
    } catch (int) {
        note('!');
    } catch (Noisy copy) {
        note('c');
    }
}

static void conversions()
{
    static Whole *pointer;
    Whole whole;
    pointer = &whole;
    try {
        thrower(whole);
    } catch (Hidden &) {
        note('!');
    } catch (Shared &base) {
        note(base.shared);
    }
    try {
        thrower(whole);
    } catch (Right base) {
        note(base.right);
        note(base.shared);
    }
    try {
        thrower<const Whole *>(pointer);
    } catch (Right *) {
        note('!');
    } catch (const Right *base) {
        note(base->right);
    }
    try {
        thrower(2.5);
    } catch (double value) {
        note(value == 2.5 ? 'd' : '!');
    }
}

static void rethrow() { throw; }

static void rethrows()
{
    try {
        Noisy between('b');
        try {
            throw_noisy('A');
        } catch (...) {
            Noisy inside('i');
            try {
                rethrow();
            } catch (Noisy &) {
                note('1');
            }
            throw;
        }
    } catch (Noisy &again) {
        note('2');
    }
}

static void throws_anew()
{
    try {
        try {
            throw_noisy('A');
        } catch (Noisy &) {
            try {
                throw_noisy('B');
            } catch (Noisy &) {
                Noisy inside('i');
                throw_noisy('C');
            }
        }
    } catch (Noisy &last) {
        note('3');
    }
}

static void through_the_runtime()
{
    for (int i = 0; i < 2; i++) {
        try {
            qsort(trail + 100, 2, 1, [](const void *, const void *) { return thrower('q'), 0; });
        } catch (char letter) {
            note(letter);
        }
    }
}

struct Careful {
    ~Careful()
    {
        note('0' + __uncaught_exception());
        try {
            thrower(1);
        } catch (int) {
            note('k');
        }
    }
};

static void catch_while_unwinding()
{
    try {
        Careful careful;
        throw_noisy('A');
    } catch (...) {
        note('0' + __uncaught_exception());
    }
}

static void casts()
{
    Whole whole;
    Right alone;
    Shared *volatile shared = &whole, *volatile other = &alone;
    Hidden *volatile hidden = whole.hidden();
    note(dynamic_cast<Whole *>(shared) == &whole ? 'd' : '!');
    note(dynamic_cast<Left *>(shared)->left);
    note(dynamic_cast<void *>(shared) == &whole ? 'v' : '!');
    // Wine casts to and from private bases.
    note(!under_wine() && (dynamic_cast<Hidden *>(shared) || dynamic_cast<Left *>(hidden)) ? '!'
                                                                                           : 'h');
    note(&typeid(*shared) == &typeid(Whole) ? 't' : '!');
    try {
        note(dynamic_cast<Left &>(*other).left);
    } catch (std::bad_cast &error) {
        note(*error.what());
    }
}

namespace space
{
template <class T, class U, int N> struct Pair;
enum Colour {};
template <class T> class Box
{
};
} // namespace space

template <class T> static void expect_name(const char *expected)
{
    __declspec(align(16)) static void *list[2];
    expect_text(__std_type_info_name(&typeid(T).readable, list), expected);
}

static void terminates() noexcept { thrower(1); }

void start()
{
    expect(destructors_and_copies, "+21cBAo");
    expect(conversions, "tstrstrtd");
    expect(rethrows, "1ib2A");
    // On x86 a catch block's variables are in its function's frame, which is unwound after it.
    expect(throws_anew, sizeof(void *) == 8 ? "iBA3C" : "BAi3C");
    expect(through_the_runtime, "tqtq");
    expect(catch_while_unwinding, "1tk0A");
    expect(casts, "dlvhtB");
    expect_name<unsigned long long>("unsigned __int64");
    expect_name<space::Colour>("enum space::Colour");
    expect_name<space::Box<space::Pair<space::Box<int>, space::Box<int>, -17>>>(
        "class space::Box<struct space::Pair<class space::Box<int>,class space::Box<int>,-17> >");
    expect_name<const char *>(sizeof(void *) == 8 ? "char const * __ptr64" : "char const *");
    expect_name<int (*)(double, bool)>("int (__cdecl*)(double,bool)");
    set_terminate(finish);
    try {
        void (*volatile unknown)() = terminates;
        unknown();
    } catch (...) {
    }
    exit(1);
}
