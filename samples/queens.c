// Counts the ways to place queens, or rooks, on a chessboard so that none attacks another.
// Usage: queens.exe [SIZE]
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_SIZE = 16 };

typedef bool Attacks(int rows_apart, int columns_apart);

static bool rook_attacks(int rows_apart, int columns_apart)
{
    return rows_apart == 0 || columns_apart == 0;
}

static bool queen_attacks(int rows_apart, int columns_apart)
{
    return rook_attacks(rows_apart, columns_apart) || abs(rows_apart) == abs(columns_apart);
}

static bool is_safe(const int *columns, int row, Attacks *attacks)
{
    for (int other = 0; other < row; other++)
        if (attacks(row - other, columns[row] - columns[other]))
            return false;
    return true;
}

static long place(int *columns, int row, int size, Attacks *attacks)
{
    if (row == size)
        return 1;
    long ways = 0;
    for (columns[row] = 0; columns[row] < size; columns[row]++)
        if (is_safe(columns, row, attacks))
            ways += place(columns, row + 1, size, attacks);
    return ways;
}

int main(int argc, char **argv)
{
    int columns[MAX_SIZE];
    int size = argc > 1 ? atoi(argv[1]) : 8;
    if (size < 1 || size > MAX_SIZE) {
        fprintf(stderr, "the size must be 1 to %d\n", MAX_SIZE);
        return 2;
    }
    printf("%d queens: %ld ways\n", size, place(columns, 0, size, queen_attacks));
    printf("%d rooks: %ld ways\n", size, place(columns, 0, size, rook_attacks));
    return 0;
}
