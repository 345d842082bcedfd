// An inline function, which GCC puts into a section and a line sequence of its own.
inline int twice(int value)
{
    return 2 * value; // the product
}
