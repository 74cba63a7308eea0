// What the name of a file suggests about the host on which it was saved.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibwhy::join {

using NameWords = std::vector<std::string>;

// In lower case, and without the words that only say what the file holds: "logs/dmesg-GPU-07.txt" gives "gpu", "07".
NameWords telling_words(std::string_view path);
// The words as a host would be spelt, so that "gpu_07" and "gpu-07" are equal.
std::string as_host_name(const NameWords& words);
// As "cn01" and "cn02" do. Names that merely differ, such as "before" and "after", show nothing.
bool name_sibling_hosts(const NameWords& one, const NameWords& other);

std::string_view folder_of(std::string_view path);  // with its "/", or empty

}  // namespace ibwhy::join
