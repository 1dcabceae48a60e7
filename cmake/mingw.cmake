# The toolchain that makes the Windows command on Debian. scripts/check-windows uses it, and adds
# two flags without which GCC makes wrong code.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

set(CMAKE_CXX_FLAGS_INIT
  "-D_WIN32_WINNT=0x0A00 -DLIBARCHIVE_STATIC -DU_STATIC_IMPLEMENTATION -DXML_STATIC")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -Wl,--gc-sections")
