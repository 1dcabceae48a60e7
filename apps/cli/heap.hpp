#pragma once

namespace bayesift::cli {

/// Puts the start of the heap on huge pages, and keeps what is freed for reuse. Page faults would
/// otherwise take a tenth of a short training run. The library cannot do this itself, as the heap
/// belongs to the program.
void use_huge_pages_for_heap();

}  // namespace bayesift::cli
