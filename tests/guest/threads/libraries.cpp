// Threads as C++ and OpenMP programs use them, through winpthreads.
// flags: -static -fopenmp
#include <condition_variable>
#include <mutex>
#include <thread>

#include "check.h"

static std::mutex mutex;
static std::condition_variable changed;
static int turn, finished;

struct Farewell {
    ~Farewell() { __atomic_add_fetch(&finished, 1, __ATOMIC_SEQ_CST); }
};

static void take_turns(int parity)
{
    thread_local Farewell farewell;
    for (int i = 0; i < 100; i++) {
        std::unique_lock<std::mutex> lock(mutex);
        changed.wait(lock, [=] { return turn % 2 == parity; });
        turn++;
        changed.notify_all();
    }
}

int main()
{
    std::thread even(take_turns, 0), odd(take_turns, 1);
    even.join();
    odd.join();
    CHECK_EQ(turn, 200);
    CHECK_EQ(finished, 2);

    std::unique_lock<std::mutex> lock(mutex);
    CHECK(!changed.wait_for(lock, std::chrono::milliseconds(20), [] { return false; }));

    long long sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 1000) num_threads(4)
    for (int i = 1; i <= 200000; i++)
        sum += i;
    CHECK_EQ(sum, 200000LL * 200001 / 2);
    return checks_done();
}
