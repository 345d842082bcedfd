// OpenMP's loops, critical sections and tasks, with a known number of calls.
#include <omp.h>
#include <stdio.h>

enum { ROUNDS = 1000 };

static long square(long n) { return n * n; }

static long fibonacci(int n)
{
    if (n < 2)
        return n;
    long first, second;
#pragma omp task shared(first)
    first = fibonacci(n - 1);
#pragma omp task shared(second)
    second = fibonacci(n - 2);
#pragma omp taskwait
    return first + second;
}

int main(void)
{
    long sum = 0, tenth = 0;
    int threads = 0;
#pragma omp parallel
    {
#pragma omp for reduction(+ : sum) schedule(static)
        for (int i = 0; i < ROUNDS; i++)
            sum += square(i);
#pragma omp critical
        threads++;
#pragma omp single
        tenth = fibonacci(10);
    }
    printf("%ld %ld %d %d\n", sum, tenth, threads, omp_get_num_procs());
    return 0;
}
