// usage: PROGRAM [--may-use-host]

#include "corpus.hpp"

#include <iostream>

int main(int argc, char** /*argv*/) {
    corpus::Corpus sites("");
    corpus::Corpus traps("");
    corpus::call_sites(sites);
    corpus::traps(traps);
    std::cout << sites.on_device << " of " << sites.total << " on the device, " << sites.wrong + traps.wrong
              << " wrong\n";
    return sites.wrong + traps.wrong == 0 && (argc > 1 || sites.on_device == sites.total) ? 0 : 1;
}
