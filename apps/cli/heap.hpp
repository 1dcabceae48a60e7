#pragma once

namespace bayesift::cli {

/// Has all threads allocate from one heap on huge pages, and keeps what is freed for reuse. Page
/// faults would otherwise take a tenth of a short training run. The library cannot do this itself,
/// as the heap belongs to the program.
void use_one_huge_heap();

}  // namespace bayesift::cli
