// Preloaded, this makes a program look like one that links LLVM.

extern "C" void* LLVMContextCreate() { return nullptr; } // NOLINT(readability-identifier-naming): LLVM's name
