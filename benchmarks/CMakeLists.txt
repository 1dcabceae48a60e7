add_executable(bench_growing growing.cpp)

add_executable(bench_library library.cpp)
target_link_libraries(bench_library PRIVATE bayesift)
