// C++ names, with no runtime, so that it also builds for Microsoft's ABI.
#include "shapes.h"

namespace shapes
{
struct Square {
    int side;
    int area() const { return side * side; }
};

template <typename T> T larger(T a, T b) { return a > b ? a : b; }
} // namespace shapes

extern "C" int start() { return shapes::larger(shapes::Square{3}.area(), twice(4)) - 9; }
