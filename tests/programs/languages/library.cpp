// Threads, streams, files and exceptions of the C++ library, with a known number of calls.
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

namespace app
{

enum { THREADS = 3, ROUNDS = 100, THROWS = 7 };

static std::mutex mutex;
static std::condition_variable arrived;
static int arrivals;
static long total;

long square(long n) { return n * n; }

void worker()
{
    thread_local std::vector<long> squares;
    for (int i = 0; i < ROUNDS; i++)
        squares.push_back(square(i));
    std::unique_lock<std::mutex> lock(mutex);
    for (long value : squares)
        total += value;
    arrivals++;
    arrived.notify_all();
    arrived.wait(lock, [] { return arrivals == THREADS; });
}

void release() { total++; }

struct Guard {
    ~Guard() { release(); }
};

void fail()
{
    Guard guard;
    (void)std::stoi("no number");
}

void recovered() { total++; }

void attempt()
{
    try {
        fail();
    } catch (const std::invalid_argument &) {
        recovered();
    }
}

void round_trip()
{
    namespace fs = std::filesystem;
    fs::create_directories("out/deep");
    std::ofstream("out/deep/a.txt") << total << ' ' << 2.5 << '\n';
    fs::rename("out/deep/a.txt", "out/b.txt");
    for (const auto &entry : fs::recursive_directory_iterator("out"))
        if (entry.is_regular_file())
            std::cout << entry.path().generic_string() << ' ' << entry.file_size() << ' '
                      << std::ifstream(entry.path()).rdbuf();
    std::cout << fs::remove_all("out") << std::endl;
}

} // namespace app

int main()
{
    std::vector<std::thread> threads;
    for (int i = 0; i < app::THREADS; i++)
        threads.emplace_back(app::worker);
    for (auto &thread : threads)
        thread.join();
    for (int i = 0; i < app::THROWS; i++)
        app::attempt();
    app::round_trip();
}
