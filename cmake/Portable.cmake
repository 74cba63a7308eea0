# For scripts/release, whose compiler and archives leave glibc as the one thing that is loaded at run time.
# glibc itself stays dynamic, as it loads modules for name lookup and character sets.
add_link_options(-static-libstdc++ -static-libgcc -s LINKER:--gc-sections,--as-needed,-z,relro,-z,now)
# ibsim's preloaded library must share libibumad's state with the program.
add_link_options("LINKER:--export-dynamic-symbol=umad_*")
set(CMAKE_SKIP_RPATH ON)
