# shellcheck shell=bash
# Fills $LIBRARIES with the headers and static archives of all that the program uses besides glibc.

# Debian's own archives of these need nothing that the old glibc lacks, or they are only headers.
PACKAGES_AS_THEY_ARE=(libibmad-dev libibumad-dev libre2-dev libpcre2-dev libcsv-dev zlib1g-dev liblzma-dev
  libbz2-dev libzstd-dev liblz4-dev libcli11-dev nlohmann-json3-dev robin-map-dev)
# These give their headers, and are compiled below.
PACKAGES_FOR_HEADERS=(libglib2.0-dev libtomlplusplus-dev)
# Debian's builds of these need a newer glibc or libraries that we have no use for, or have no archive.
PACKAGES_FROM_SOURCE=(libgmime-3.0-dev libxml2-dev libarchive-dev libfmt-dev libffi-dev)
LIBRARY_PACKAGES=("${PACKAGES_AS_THEY_ARE[@]}" "${PACKAGES_FOR_HEADERS[@]}" "${PACKAGES_FROM_SOURCE[@]}")

# unpack_source PACKAGE: prints the folder of its source, with Debian's patches applied.
unpack_source() {
  local name version download
  read -r name version < <(source_of "$1")
  download=$(fetch_source "$name" "$version")
  rm -rf "${SCRATCH:?}/$name"
  # apt has checked the files against the archive's signed index.
  logged "unpack-$name" dpkg-source --no-check --no-copy --extract "$download"/*.dsc "$SCRATCH/$name"
  echo "$SCRATCH/$name"
}

# install_with_cmake NAME SOURCE OPTION...
install_with_cmake() {
  local build=$SCRATCH/$1-build
  logged "$1" cmake -S "$2" -B "$build" -G Ninja --toolchain "$PWD/packaging/release/toolchain.cmake" \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_PREFIX=/usr -DCMAKE_INSTALL_LIBDIR="lib/$ARCH-linux-gnu" \
    -DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache -DCMAKE_{C,CXX}_FLAGS="${LIBRARY_FLAGS[*]}" -DBUILD_SHARED_LIBS=OFF "${@:3}"
  logged "$1" cmake --build "$build" --parallel "$JOBS"
  DESTDIR=$LIBRARIES logged "$1" cmake --install "$build"
}

write_meson_machine() {
  cat <<END
[binaries]
c = ['ccache', '$TOOLS-gcc']
cpp = ['ccache', '$TOOLS-g++']
ar = '$TOOLS-ar'
pkgconfig = 'pkg-config'
[properties]
needs_exe_wrapper = true
sys_root = '$LIBRARIES'
pkg_config_libdir = '$ARCHIVES/pkgconfig'
# Without these, which only a run could find out, GLib brings a printf of its own.
have_c99_snprintf = true
have_c99_vsnprintf = true
have_unix98_printf = true
[host_machine]
system = 'linux'
cpu_family = '$ARCH'
cpu = '$ARCH'
endian = 'little'
END
}

# GObject needs it.
build_libffi() (
  source=$(unpack_source libffi-dev)
  cd "$source" || exit
  logged libffi ./configure --build=x86_64-linux-gnu --host="${TOOLS##*/}" --prefix=/usr --libdir="${ARCHIVES#"$LIBRARIES"}" \
    --disable-{shared,docs,multi-os-directory,builddir,maintainer-mode,exec-static-tramp} CC="ccache $TOOLS-gcc" CXX="$TOOLS-g++" \
    AR="$TOOLS-ar" RANLIB="$TOOLS-ranlib" CFLAGS="${LIBRARY_FLAGS[*]}"
  logged libffi make -j "$JOBS" install DESTDIR="$LIBRARIES"
)

# GLib and GObject, without GIO.
build_glib() {
  local source build=$SCRATCH/glib-build
  source=$(unpack_source libglib2.0-dev)
  write_meson_machine >"$SCRATCH/machine.ini"
  logged glib meson setup "$build" "$source" --cross-file "$SCRATCH/machine.ini" --prefix /usr --buildtype plain \
    --default-library static --wrap-mode nodownload -Dc_args="${LIBRARY_FLAGS[*]}" -D{tests,xattr}=false \
    -D{selinux,libmount,libelf,nls,glib_debug}=disabled
  logged glib ninja -C "$build" -j "$JOBS" glib/libglib-2.0.a gobject/libgobject-2.0.a
  cp "$build"/{glib/libglib-2.0.a,gobject/libgobject-2.0.a} "$ARCHIVES"
  cp "$build/glib/glibconfig.h" "$ARCHIVES/glib-2.0/include"
}

build_gmime() {
  local source version
  source=$(unpack_source libgmime-3.0-dev)
  read -r _ version < <(source_of libgmime-3.0-dev)
  install_with_cmake gmime packaging/release/gmime -DSOURCE="$source" -DVERSION="${version%%[+-]*}"
}

# Its two parsers, with glibc's character sets in place of ICU's, and with no way to reach the network.
build_libxml2() {
  local source
  source=$(unpack_source libxml2-dev)
  install_with_cmake libxml2 "$source" -DLIBXML2_WITH_{C14N,CATALOG,DEBUG,DOCB,FTP,HTTP,ICU,LEGACY,LZMA,MODULES}=OFF \
    -DLIBXML2_WITH_{PATTERN,PROGRAMS,PYTHON,READER,REGEXPS,SCHEMAS,SCHEMATRON,TESTS,VALID,WRITER,XINCLUDE}=OFF \
    -DLIBXML2_WITH_{XPATH,XPTR,ZLIB}=OFF
}

# With every compression, and without encryption, XAR and files' attributes.
build_libarchive() {
  local source
  source=$(unpack_source libarchive-dev)
  # Its build would also make a shared library, whatever it is told.
  sed -i 's/ADD_LIBRARY(archive SHARED/ADD_LIBRARY(archive STATIC EXCLUDE_FROM_ALL/
          s/INSTALL(TARGETS archive archive_static/INSTALL(TARGETS archive_static/
          /SET_TARGET_PROPERTIES(archive PROPERTIES/s/PROPERTIES SO/PROPERTIES OUTPUT_NAME unused SO/' \
    "$source/libarchive/CMakeLists.txt"
  install_with_cmake libarchive "$source" -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE= \
    -DENABLE_{OPENSSL,LIBB2,LIBXML2,EXPAT,PCREPOSIX,TAR,CPIO,CAT,XATTR,ACL,TEST,WERROR}=OFF
  grep -q '^#define HAVE_ICONV 1' "$SCRATCH/libarchive-build/config.h" || fail "libarchive did not find iconv."
}

build_fmt() {
  local source
  source=$(unpack_source libfmt-dev)
  install_with_cmake fmt "$source" -DFMT_{DOC,TEST}=OFF
}

# Its headers hold all of its code.
build_tomlplusplus() {
  logged toml ccache "$TOOLS-g++" -std=c++20 "${LIBRARY_FLAGS[@]}" -DTOML_HEADER_ONLY=0 -DTOML_IMPLEMENTATION \
    -isystem "$LIBRARIES/usr/include" -x c++ -c "$LIBRARIES/usr/include/toml++/toml.h" -o "$SCRATCH/toml.o"
  "$TOOLS-ar" rcs "$ARCHIVES/libtomlplusplus.a" "$SCRATCH/toml.o"
  sed -i 's/libtomlplusplus\.so/libtomlplusplus.a/' "$ARCHIVES/cmake/tomlplusplus/tomlplusplusConfig.cmake"
}

unpack_debian_libraries() {
  unpack_packages "$LIBRARIES" "${PACKAGES_AS_THEY_ARE[@]}" "${PACKAGES_FOR_HEADERS[@]}"
  find "$LIBRARIES" -name '*.so' -delete
}

# Changes with a new version of any package, and with the way in which they are built.
libraries_fingerprint() {
  local package
  {
    for package in "${LIBRARY_PACKAGES[@]}"; do source_of "$package"; done
    cat "$TOOLCHAIN.done" "${BASH_SOURCE[0]}" packaging/release/{toolchain.cmake,gmime/CMakeLists.txt}
  } | sha256sum
}

build_libraries() {
  local fingerprint library
  fingerprint=$(libraries_fingerprint)
  is_done "$LIBRARIES" "$fingerprint" && return
  local SCRATCH=$WORK/scratch
  local LIBRARY_FLAGS=(-O2 -fPIE "${COMPILE_FLAGS[@]}" "-ffile-prefix-map=$WORK=.")
  rm -rf "$LIBRARIES" "$LIBRARIES.done" "$SCRATCH"
  mkdir -p "$SCRATCH"
  unpack_debian_libraries
  for library in fmt tomlplusplus libxml2 libarchive libffi glib gmime; do
    step "Building $library for $ARCH"
    "build_$library"
  done
  rm -r "$SCRATCH"
  mark_done "$LIBRARIES" "$fingerprint"
}
