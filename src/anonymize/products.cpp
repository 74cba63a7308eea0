#include "anonymize/products.hpp"

#include <algorithm>
#include <set>

#include "base/strings.hpp"

namespace ibwhy::anonymize {
namespace {

constexpr std::string_view kProductWords = R"(
adapter aggregation ath bnxt bond connectx core cx dpu efa en eno enp ens enx eth ex gid guid hca hfi ib ibp ibs
ibsim ibx igb infiniband infinihost infiniscale ipath irdma isr iw iwp lid localdomain localhost lx mcs mellanox mf
mlx mpt mqm msb msx mt mthca node none np nvidia qib qlogic quantum re roce rocep rocex rxe sas siw smi switch
switchib switchx sx sxx technologies tg topspin umad uverbs vf voltaire wlx)";

bool is_product_word(std::string_view letters) {
  static const std::vector<std::string_view> kList = split_words(kProductWords);
  static const std::set<std::string_view> kWords(kList.begin(), kList.end());
  return letters.size() == 1 || kWords.contains(letters);
}

}  // namespace

bool is_product_name(std::string_view word) {
  std::string letters = to_lower(word);
  std::ranges::replace_if(letters, [](unsigned char byte) { return byte < 0x80 && (byte < 'a' || byte > 'z'); }, ' ');
  return std::ranges::all_of(split_words(letters), is_product_word);
}

}  // namespace ibwhy::anonymize
