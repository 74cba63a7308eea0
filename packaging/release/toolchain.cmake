# Builds for $ARCH with the compiler in $TOOLCHAIN and the libraries in $LIBRARIES. scripts/release sets all three.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR "$ENV{ARCH}")
set(CMAKE_LIBRARY_ARCHITECTURE "$ENV{ARCH}-linux-gnu")

set(triplet "$ENV{ARCH}-conda-linux-gnu")
set(sysroot "$ENV{TOOLCHAIN}/${triplet}/sysroot")
set(CMAKE_C_COMPILER "$ENV{TOOLCHAIN}/bin/${triplet}-gcc")
set(CMAKE_CXX_COMPILER "$ENV{TOOLCHAIN}/bin/${triplet}-g++")
if(NOT "$ENV{EMULATOR}" STREQUAL "")
  set(CMAKE_CROSSCOMPILING_EMULATOR "$ENV{EMULATOR}" -L "${sysroot}")
else()
  set(CMAKE_CROSSCOMPILING_EMULATOR env)
endif()

# Nothing of this machine's own may be found.
set(CMAKE_FIND_ROOT_PATH "$ENV{LIBRARIES}" "${sysroot}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(PKG_CONFIG_ARGN --static)
