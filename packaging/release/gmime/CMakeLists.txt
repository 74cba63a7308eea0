# GMime without encryption, international domain names and GIO. Its own build cannot leave out the last.
cmake_minimum_required(VERSION 3.20)
project(gmime VERSION ${VERSION} LANGUAGES C)
include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
pkg_check_modules(needed REQUIRED IMPORTED_TARGET gobject-2.0 zlib)

set(GMIME_MAJOR_VERSION ${PROJECT_VERSION_MAJOR})
set(GMIME_MINOR_VERSION ${PROJECT_VERSION_MINOR})
set(GMIME_MICRO_VERSION ${PROJECT_VERSION_PATCH})
math(EXPR GMIME_BINARY_AGE "100 * ${GMIME_MINOR_VERSION} + ${GMIME_MICRO_VERSION}")
set(GMIME_INTERFACE_AGE 0)
configure_file("${SOURCE}/gmime/gmime-version.h.in" gmime/gmime-version.h @ONLY)

file(READ "${SOURCE}/gmime/gmime.c" start_up)
string(REPLACE "g_mime_stream_gio_get_type ();" "/* Changed for ibwhy: no GIO streams. */" start_up "${start_up}")
file(WRITE "${PROJECT_BINARY_DIR}/gmime.c" "${start_up}")

file(GLOB sources "${SOURCE}/gmime/gmime-*.c" "${SOURCE}/gmime/internet-address.c" "${SOURCE}/util/*.c")
list(FILTER sources EXCLUDE REGEX "gmime-stream-gio\\.c$")
add_library(gmime-3.0 STATIC ${sources} "${PROJECT_BINARY_DIR}/gmime.c")
target_include_directories(gmime-3.0 PRIVATE "${PROJECT_BINARY_DIR}" "${SOURCE}" "${SOURCE}/gmime" "${SOURCE}/util")
target_link_libraries(gmime-3.0 PRIVATE PkgConfig::needed)

# What its configure script finds on any system with glibc.
set(found FSYNC GETADDRINFO GETDOMAINNAME GETHOSTNAME MMAP MSYNC MUNMAP NETDB_H SYS_MMAN_H SYS_PARAM_H UTSNAME_DOMAINNAME)
list(TRANSFORM found PREPEND HAVE_)
target_compile_definitions(gmime-3.0 PRIVATE ${found} _GNU_SOURCE G_LOG_DOMAIN="gmime" GMIME_VERSION="${VERSION}")

file(WRITE "${PROJECT_BINARY_DIR}/gmime-3.0.pc" "Name: GMime
Description: MIME parser
Version: ${VERSION}
Requires: gobject-2.0 zlib
Libs: -L${CMAKE_INSTALL_FULL_LIBDIR} -lgmime-3.0
Cflags: -I${CMAKE_INSTALL_FULL_INCLUDEDIR}/gmime-3.0
")

file(GLOB headers "${SOURCE}/gmime/*.h")
install(TARGETS gmime-3.0)
install(FILES ${headers} "${PROJECT_BINARY_DIR}/gmime/gmime-version.h" DESTINATION include/gmime-3.0/gmime)
install(FILES "${PROJECT_BINARY_DIR}/gmime-3.0.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
