add_executable(bench_growing growing.cpp)
