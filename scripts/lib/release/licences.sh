# shellcheck shell=bash
# What the licences of the linked libraries ask for: their notices, and for the LGPL, the means to link again.

LGPL_PACKAGES=(libglib2.0-dev libgmime-3.0-dev libcsv-dev)

heading() { printf '\n\n%s\n%s\n\n' "$1" "${1//?/=}"; }

# copyright_of PACKAGE: prints Debian's record of its authors and licences.
copyright_of() {
  local name version owner folder
  read -r name version < <(source_of "$1")
  folder=$WORK/copyrights/${name}_$version
  if ! is_done "$folder" "$version"; then
    unpack_packages "$folder" "$1"
    # A package for developers may only point to the one with the library.
    if owner=$(readlink "$folder/usr/share/doc/$1"); then unpack_packages "$folder" "$owner"; fi
    mark_done "$folder" "$version"
  fi
  heading "$name $version"
  cat "$folder/usr/share/doc/$1/copyright"
}

write_notices() {
  local package licence copyrights
  sed "s/@SOURCE_ARCHIVE@/$SOURCE_ARCHIVE/" packaging/release/notices.txt
  copyrights=$(for package in "${LIBRARY_PACKAGES[@]}"; do
    # The two are one source package.
    [[ $package == libibumad-dev ]] || copyright_of "$package"
  done)
  echo "$copyrights"
  grep -oP '/usr/share/common-licenses/[\w.-]*\w' <<<"$copyrights" | sort -u | while read -r licence; do
    heading "$licence"
    cat "$licence"
  done
}

# pack_source FILE: the project, and in third-party/ the source packages of the libraries that are under the LGPL.
pack_source() {
  local package name version download folder=build-release/source/${SOURCE_ARCHIVE%-source*}
  rm -rf "${folder%/*}"
  mkdir -p "$folder/third-party"
  cp -r CMakeLists.txt LICENSE ./*.md bench cmake docs fuzz knowledge packaging scripts src tests "$folder"
  for package in "${LGPL_PACKAGES[@]}"; do
    read -r name version < <(source_of "$package")
    download=$(fetch_source "$name" "$version")
    cp "$download"/* "$folder/third-party"
  done
  tar --create --auto-compress --file "$1" --sort=name --owner=0 --group=0 -C "${folder%/*}" "${folder##*/}"
}
