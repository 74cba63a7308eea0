# For RHEL 9 with the CodeReady Builder and EPEL repositories.
Name:           ibwhy
Version:        0.2.0
Release:        1%{?dist}
Summary:        Tells why an InfiniBand cluster failed
License:        Apache-2.0
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  cmake gcc-c++ systemd-rpm-macros libcsv-devel
BuildRequires:  cmake(CLI11) cmake(fmt) cmake(nlohmann_json) cmake(tomlplusplus)
BuildRequires:  pkgconfig(libibmad) pkgconfig(libibumad) pkgconfig(re2) pkgconfig(libpcre2-8) robin-map-devel
BuildRequires:  pkgconfig(libarchive) pkgconfig(gmime-3.0) pkgconfig(libxml-2.0) pkgconfig(zlib) pkgconfig(liblzma)
Suggests:       clustershell

%description
ibwhy joins job logs, kernel logs, the state of each host, and the fabric's
topology, counters and routes. It names the faulty part and what to do next.

%prep
%autosetup

%build
%cmake -DCMAKE_BUILD_TYPE=Release
%cmake_build

%install
%cmake_install

%files
%{_bindir}/ibwhy
%{_datadir}/ibwhy/
%{_datadir}/bash-completion/completions/ibwhy
%{_docdir}/ibwhy/
%{_mandir}/man1/ibwhy.1*
%{_unitdir}/ibwhy.service
%{_unitdir}/ibwhy.timer
