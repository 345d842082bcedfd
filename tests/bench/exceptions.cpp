// The benchmark's workload of C++ exceptions, each thrown through five frames with destructors.
#include <cstdio>
#include <cstdlib>

static unsigned destroyed;

struct Guard {
    ~Guard() { destroyed++; }
};

__attribute__((noinline)) static void descend(int depth)
{
    Guard guard;
    if (depth == 0)
        throw depth;
    descend(depth - 1);
}

int main(int count, char **words)
{
    for (int left = 10000 * std::atoi(words[count - 1]); left > 0; left--) {
        try {
            descend(4);
        } catch (int) {
            destroyed++;
        }
    }
    std::printf("%u\n", destroyed);
}
