// Needs the toolchain's libstdc++, and catches what that throws.
#include <iostream>
#include <vector>

int main()
{
    try {
        return std::vector<int>().at(1);
    } catch (const std::out_of_range &) {
        std::cout << "caught";
    }
}
