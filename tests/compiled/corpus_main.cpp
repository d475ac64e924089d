// usage: PROGRAM [PART_OF_A_NAME]

#include "corpus.hpp"

#include <iostream>

int main(int argc, char** argv) {
    corpus::Corpus all(argc > 1 ? argv[1] : "");
    for (const auto add : {corpus::signals, corpus::numerics, corpus::integers, corpus::objects}) add(all);
    std::cout << all.on_device << " of " << all.total << " on the device, " << all.wrong << " wrong\n";
    return all.wrong == 0 && 10 * all.on_device >= 9 * all.total ? 0 : 1;
}
